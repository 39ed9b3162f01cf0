"""The analyst's questions: what regulates one gene, how active each regulon is, and how groups differ."""
