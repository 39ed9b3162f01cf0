from causal_core.ui.components import page_header

page_header("workshop")
