"""Whether labels name genes or samples."""

import re
from collections.abc import Sequence

_ID_HEADER = re.compile(
    r"(?i:(.*[ _.-])?id|(sample|patient|subject|participant|donor|cell|case|record|row)s?[ _.-]?(id|name|no|number)\.?"
    r"|sample|patient|subject|participant|barcodes?|index|unnamed: 0|)|.*[a-z]I[Dd]"
)
_CODE_HEADER = re.compile(
    r"(?i:(.*[ _.-])?(code|zip|zipcode|postcode|fips|region|province|county|district|country|race|ethnicity|religion"
    r"|occupation|industry|sector|category|type|brand|species|cluster)|state|city|school|hospital|clinic|site|store"
    r"|cent(er|re)|department|group|batch)|.*[a-z]Code"
)
_COUNT_HEADER = re.compile(
    r"(n|no|num|number|count|years?|months?|days?|lines)[ _.-]|.*[ _.-](per|in|of|by)[ _.-]", re.I
)
SAMPLE_HEADER = re.compile(
    r"(.*[ _.-])?(sample|patient|subject|participant|donor|cell|barcode|mouse|animal|individual|case|specimen|run"
    r"|library|strain|group|country|model|depmap)s?[ _.-]?(id|name|no|number|line|code|barcode)?",
    re.I,
)
_SAMPLE_FACT = re.compile(
    r"(batch|plate|lane|cluster|replicate|cell[ _.]?type)([ _.]?id)?|age|sex|(pseudo)?time|day|dose|class|label"
    r"|condition|treatment|louvain|leiden|seurat_clusters|series"
    r"|time[ _.]?(point|step)|step|hours?|days|weeks?|visit|perturbed",
    re.I,
)
GENE_HEADER = re.compile(
    r"#?(.*[ _.-])?(gene|symbol|probe|probe[ _.]?set|transcript|ensembl|ensg|entrez|entrezgene|hgnc|mirna|orf|locus"
    r"|tracking|id_ref)s?[ _.-]?(id|name|symbol|tag)?s?",
    re.I,
)
_GENE_ID = re.compile(
    r"ENS[A-Z]{0,4}[GT]\d{5,}.*|.+_(at|st)|AFFX.+|ILMN_\d+|A_\d+_P\d+|[NX][MR]_\d+(\.\d+)?|AT[1-5CM]G\d{5}.*|FBgn\d+"
    r"|WBGene\d+|Y[A-P][LR]\d{3}[WC].*|LOC\d{5,}|(?i:(gene|probe)([ _.-].+|\d+|[a-z]{1,2})|([a-z]{3}-)?(mir|let)-.+)"
)
_SYMBOL = re.compile(r"[A-Z][A-Za-z0-9]{1,9}([.-][A-Za-z0-9.]{1,9})?")
_BACTERIAL_SYMBOL = re.compile(r"[a-z]{3}[A-Z]\d?")
_NUMBERED_GENE = re.compile(r"[Gg]_?\d+")
# A few much-studied genes and large families, which tell gene symbols from cell lines, countries and other codes.
_FAMILIAR_SYMBOL = re.compile(
    r"TP53|MYCN?|EGFR|PTEN|[KNH]RAS|BRAF|GAPDH|ACTB|TNF|VEGFA|FOS|JUN|APOE|ALB|B2M|LYZ|VIM|A1BG|A2M|MTOR|RB1|APC|MKI67"
    r"|(BRCA|AKT|ESR|ERBB|MAPK|STAT|SOX|GATA|WNT|FGF|FGFR|KLF|IRF|CDK|BCL|CXCL|CCL|IL|CD|KRT|MMP|SMAD|NOTCH|ZNF|SLC|RPL"
    r"|RPS|TMEM|COL|CYP|FAM|ABC[A-G]|FOX[A-P]|HOX[A-D]|CCN[A-E]|NR\d[A-I]|C\d+ORF)\d\w*|MT-\w+|HLA-\w+",
    re.I,
)
_SAMPLE_ID = re.compile(
    r"GSM\d+.*|[SED]R[RXS]\d+.*|TCGA[-.].+|GTEX[-.].+|.*[ACGT]{12,}.*|.+\.(bam|sam|cel)(\.gz)?"
    r"|(s|p|pt|id)[ _.-]?\d+([ _.-].*)?"
    r"|(.*[ _.-])?(sample|patient|subj|subject|donor|cell|mouse|ctrl|control|case|treat|treated|untreated|tumou?r"
    r"|normal|wt|ko|rep|replicate)([ _.-]?(\d+|[a-z]))?([ _.-].*\d)?",
    re.I,
)
_MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
EXCEL_DATE = re.compile(
    rf"\d\d?[-. ]+({_MONTH}|Mrz|Okt|Dez)(-\d+)?|({_MONTH})-\d\d|\d{{4}}-\d\d-\d\d( 00:00:00)?"
    r"|\d\d?[/.]\d\d?[/.]\d{2,4}",
    re.I,
)


def names_an_id(header: str) -> bool:
    return bool(_ID_HEADER.fullmatch(header))


def names_a_code(header: str) -> bool:
    """Whether whole numbers under it stand for categories: "region", but not "years_in_region"."""
    return bool(_CODE_HEADER.fullmatch(header)) and not _COUNT_HEADER.match(header)


def names_a_sample_fact(header: str) -> bool:
    """Among genes, such a column is an annotation even if it holds numbers."""
    return bool(_SAMPLE_FACT.fullmatch(header)) or bool(SAMPLE_HEADER.fullmatch(header))


def gene_evidence(labels: Sequence[str]) -> int:
    """2 if the labels are surely genes, 1 if they have the look of genes, else 0."""
    labels = _spread(labels)
    if _share(_GENE_ID, labels) > 0.5 or (len(labels) >= 10 and _share(_BACTERIAL_SYMBOL, labels) > 0.5):
        return 2
    if _share(_NUMBERED_GENE, labels) > 0.9:
        return 2 if len(labels) >= 20 else 1
    if _share(_SYMBOL, labels) < 0.7:
        return 0
    familiar = _share(_FAMILIAR_SYMBOL, labels)
    if familiar * len(labels) >= 2 and familiar >= 0.03:
        return 2
    stems = {re.sub(r"\d.*", "", label) for label in labels}
    numbered = sum(any(map(str.isdigit, label)) for label in labels)
    return int(len(labels) >= 15 and len(stems) > 0.4 * len(labels) and numbered > 0.3 * len(labels))


def look_like_samples(labels: Sequence[str]) -> bool:
    return _share(_SAMPLE_ID, _spread(labels)) > 0.5


def look_like_symbols(labels: Sequence[str]) -> bool:
    return _share(_SYMBOL, _spread(labels)) > 0.6 and gene_evidence(labels) > 0 and not look_like_ids(labels)


def look_like_ids(labels: Sequence[str]) -> bool:
    return _share(_GENE_ID, _spread(labels)) > 0.5


def _spread(labels: Sequence[str], most: int = 500) -> list[str]:
    """Labels from all over the list, since a sorted one starts with oddities."""
    return [str(label)[:80] for label in labels[:: max(1, len(labels) // most)]]


def _share(pattern: re.Pattern[str], labels: Sequence[str]) -> float:
    return sum(bool(pattern.fullmatch(label)) for label in labels) / max(len(labels), 1)
