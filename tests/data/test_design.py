import numpy as np
import pandas as pd
import pytest

import causal_core as cc
from causal_core.data import design
from causal_core.data.dataset import as_dataset, retype
from causal_core.io.text import Upload
from tests.files import counts, read

rng = np.random.default_rng(0)
ROWS = 60
VALUES = pd.DataFrame(rng.normal(size=(ROWS, 4)), columns=["Raf", "Mek", "STAT1", "JAK2"])
DAYS = pd.date_range("2023-12-01", periods=ROWS)
PATIENTS = np.repeat([f"P{number}" for number in range(10)], 6)


def typed(kind, **columns):
    rows = len(next(iter(columns.values())))
    return retype(VALUES[:rows].assign(**columns), dict.fromkeys(columns, kind))


def targets_by_row(data):
    found = design.perturbations(data)
    return [" ".join(found.sets[code]) for code in found.codes]


def test_cells_name_their_targets_however_a_lab_writes_them():
    cells = {"raf": "Raf", "Raf; Mek": "Mek Raf", "STAT1+ctrl": "STAT1", "STAT1_JAK2": "JAK2 STAT1", "do(Mek)": "Mek"}
    cells |= {"['Raf', 'Mek']": "Mek Raf", "sgJAK2_1": "JAK2", "JAK2-KO": "JAK2", "STAT1g2": "STAT1", "IRF1g4": "IRF1"}
    cells |= {"WT1": "WT1", "NKX2-1": "NKX2-1", "NT5E": "NT5E"}
    cells |= dict.fromkeys([None, "none", "Control", "non-targeting_01", "NTg5", "WT", "scramble", "DMSO"], "")
    data = typed("perturbed", guide=list(cells))
    assert targets_by_row(data) == list(cells.values())
    found = design.perturbations(data)
    assert found.unmeasured == {"IRF1", "WT1", "NKX2-1", "NT5E"}
    assert found.controls.sum() == 8 and found.rows("Raf").sum() == 3
    assert data.variables == list(VALUES)


def test_a_number_is_cut_from_a_name_only_where_measured_names_show_that_habit():
    assert targets_by_row(typed("perturbed", guide=["Atg5", "TP53_1", "Raf"])) == ["Atg5", "TP53_1", "Raf"]
    assert targets_by_row(typed("perturbed", guide=["Atg5", "TP53_1", "Raf_2"])) == ["Atg5", "TP53", "Raf"]


def test_columns_of_yes_and_no_name_their_targets_in_the_header():
    assert targets_by_row(typed("perturbed", do_Raf=[0, 1, 1], drug=[False, False, True])) == ["", "Raf", "Raf drug"]


def test_a_target_is_found_by_its_gene_symbol():
    table = counts(8).set_axis([f"ENSG{number:011}" for number in range(30)]).assign(symbol=counts().index)
    sheet = pd.DataFrame({"sample": table.columns[:8], "guide": ["Tp53", "NT"] * 4})
    data = read(table.to_csv(), sample_sheet=sheet, types={"guide": "perturbed"})
    assert design.perturbations(data).targets == ("ENSG00000000000",)


def test_conditions_and_units_combine_their_columns():
    found = design.conditions(typed("condition", site=["b", "a", "b", None], plate=[1.0, 1, 1, 2]))
    assert [found.labels[code] for code in found.codes] == ["1, b", "1, a", "1, b", "2, (blank)"]
    assert design.units(typed("unit", patient=["01", "1", None, None, "01"])).codes.tolist() == [2, 3, 0, 1, 2]
    assert design.units(as_dataset(VALUES)) is None


MONTHS = pd.date_range("2019-01-01", periods=ROWS, freq="MS")
HOURS = pd.date_range("2024-01-30", periods=ROWS, freq="h")
LAYOUTS = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%b %d, %Y", "%d-%b-%y", "%Y%m%d")
SERIES = {
    **{f"days as {layout}": {"date": DAYS.strftime(layout)} for layout in LAYOUTS},
    **{f"months as {layout}": {"date": MONTHS.strftime(layout)} for layout in (*LAYOUTS, "%Y-%m", "%b-%y", "%YM%m")},
    "working days": {"when": pd.bdate_range("2024-01-01", periods=ROWS)},
    "days across summer time": {"when": pd.date_range("2024-03-01", periods=ROWS, tz="Europe/Berlin")},
    "quarters": {"period": pd.period_range("2001Q3", periods=ROWS, freq="Q").astype(str)},
    "weeks": {"week": pd.date_range("2020-10-05", periods=ROWS, freq="7D").strftime("%G-W%V")},
    "year and month": {"month": MONTHS.strftime("%B"), "year": MONTHS.year},
    "year, month and day": {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day},
    "date and clock": {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H:%M")},
    "date and hour": {"dteday": HOURS.strftime("%Y-%m-%d"), "hr": HOURS.hour},
    "steps": {"t": np.arange(ROWS)},
    "named steps": {"timepoint": [f"Day {day}" for day in range(ROWS)]},
    "seconds": {"Time (s)": np.arange(ROWS) / 8},
}


@pytest.mark.parametrize("spelling", SERIES)
def test_a_shuffled_series_is_proposed_and_evenly_spaced_in_any_spelling(spelling):
    table = VALUES.assign(**SERIES[spelling]).sample(frac=1, random_state=1)
    for data in (as_dataset(table), read(table.to_csv(index=False))):
        assert data.design_types == dict.fromkeys(SERIES[spelling], "time")
        gaps = np.diff(design.times(data)[np.argsort(table.index)])
        assert gaps.min() == gaps.max() > 0


def test_dates_in_the_index_are_the_time():
    table = VALUES.set_axis(DAYS)
    for data in (as_dataset(table), read(table.to_csv()), read(table.to_parquet())):
        assert (np.diff(design.times(data)) == 1).all() and list(data.frame) == list(VALUES)
    assert as_dataset(VALUES.rename_axis("row")).annotations is None


def test_durations_in_mixed_units_are_ordered_and_other_words_are_refused():
    assert design.times(typed("time", t=["2 h", "30 min", "0h", "1 day"])).tolist() == [7200, 1800, 0, 86400]
    with pytest.raises(cc.InputError, match='"late" is no date or step'):
        typed("time", t=["1", "late"])


SOME_DAYS = pd.Timestamp("1950-01-01") + pd.to_timedelta(np.sort(rng.choice(20_000, ROWS, replace=False)), "D")
PROPOSED = {
    "visits": ({"patient": PATIENTS, "visit": np.tile(range(6), 10)}, {"patient": "unit", "visit": "time"}),
    "repeats": ({"patient_id": PATIENTS, "time": rng.gamma(2, size=ROWS)}, {"patient_id": "unit"}),
    "panel": ({"country": PATIENTS, "year": np.tile(range(1990, 1996), 10)}, {"country": "unit", "year": "time"}),
    "dates in order": ({"date": SOME_DAYS}, {"date": "time"}),
    "batches": ({"batch": np.tile([1, 2, 3], 20)}, {"batch": "condition"}),
    "targets": ({"intervention": np.tile(["Raf", "Mek", None], 20)}, {"intervention": "perturbed"}),
    "gene and guide": (
        {
            "target": np.tile(["STAT1", "JAK2", "NT"], 20),
            "guide": np.tile(["STAT1g1", "JAK2g1", "NTg1", "STAT1g2", "JAK2g2", "NTg2"], 10),
        },
        {"target": "perturbed"},
    ),
    "a sorted birthday": ({"birthday": SOME_DAYS}, {}),
    "dates in no order": ({"enrolled": rng.permutation(SOME_DAYS)}, {}),
    "admissions of different patients": ({"subject": range(100, 100 + ROWS), "date": SOME_DAYS}, {}),
    "sorted survival times": ({"time": np.sort(rng.choice(900, ROWS, replace=False))}, {}),
    "a duration": ({"time": rng.gamma(2, size=ROWS)}, {}),
    "times of sacrifice": ({"time": np.repeat([0, 4, 8], 20), "sex": np.tile(["f", "m"], 30)}, {}),
    "a survey's year and month": ({"year": np.repeat([2020, 2021], 30), "month": rng.integers(1, 13, ROWS)}, {}),
    "a row counter": ({"n": range(ROWS), "index": np.tile(range(20), 3)}, {}),
    "a trial's arm": ({"condition": np.repeat(["control", "low", "high"], 20)}, {}),
    "an intervention arm": ({"intervention": np.tile(["control", "diet", "Raf"], 20)}, {}),
    "a class to predict": ({"target": np.tile(["a", "b", "none"], 20)}, {}),
    "a favourite": ({"best": np.tile(["Raf", "Mek", "JAK2", "none"], 15)}, {}),
    "a school": ({"school": PATIENTS, "site": np.tile(["arm", "leg"], 30)}, {}),
}


@pytest.mark.parametrize("case", PROPOSED)
def test_a_design_type_is_proposed_only_where_the_evidence_is_plain(case):
    columns, expected = PROPOSED[case]
    data = as_dataset(VALUES.assign(**columns))
    assert data.design_types == expected
    assert all(any(f'"{name}"' in note for note in data.notes) for name in expected)


def test_a_given_type_wins_over_a_proposal():
    text = VALUES.assign(batch=np.tile([1, 2, 3], 20), t=range(ROWS)).to_csv(index=False)
    assert read(text, types={"batch": "categorical", "t": "continuous"}).variables == [*VALUES, "batch", "t"]
    with pytest.raises(cc.InputError, match='A type was given for "bacth"'):
        read(text, types={"bacth": "condition"})


def test_annotations_keep_their_types_through_prepare_and_can_lose_them():
    table = counts(30)
    sheet = pd.DataFrame({"sample": table.columns, "ko": ["TP53", "MYC", "ctrl"] * 10, "lab": ["a", "b"] * 15})
    data = read(table.to_csv(), sample_sheet=Upload("s.csv", sheet[::-1].to_csv().encode()), types={"lab": "condition"})
    prepared = cc.prepare(data, top_genes=10, keep={"lab": "a"})
    assert prepared.design_types == {"lab": "condition", "ko": "perturbed"}
    assert targets_by_row(prepared) == ["TP53", "", "MYC"] * 5
    assert cc.prepare(read(table.to_csv()), sample_sheet=sheet).design_types == {"ko": "perturbed"}
    assert retype(prepared, {"ko": "label"}).design_types == {"lab": "condition"}
    cells = table.T.assign(ko=sheet["ko"].to_numpy())[["ko", *table.index]].to_csv(index=False)
    assert targets_by_row(read(cells)) == ["TP53", "MYC", ""] * 10


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("perturbed/sachs/data.csv.gz", {"condition": "condition", "perturbed": "perturbed"}),
        ("series/dream4_1/data.csv.gz", {"series": "unit", "time": "time"}),
        ("series/macro.csv", {"year": "time", "quarter": "time"}),
        *((file, {}) for file in ("auto-mpg/data.csv", "student-performance/data.csv", "faults/nhanes.csv.gz")),
        ("genes/cerebellum_samples.csv", {}),
    ],
)
def test_public_tables_get_their_known_design(shared_data, file, expected):
    assert cc.read_data(shared_data / file).design_types == expected
