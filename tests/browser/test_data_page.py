from io import BytesIO

import pandas as pd

from tests.files import counts


def test_bad_files_are_explained_and_the_current_data_stay(visitor):
    visitor.open("/data?source=simulate")
    visitor.select("Graph", "My own edges")
    visitor.click("Draw data")
    visitor.sees("1,000 rows × 4 variables, with 3 true edges")

    visitor.pick("Upload")
    visitor.upload("Data file", "empty.csv", "")
    visitor.sees("The file is empty")
    visitor.sees("1,000 rows × 4 variables")
    visitor.upload(
        "Data file", "doses.csv", "dose,age\n" + "".join(f"{i / 2},{i * i}\n" for i in range(9)) + "n.d.,4\n"
    )
    visitor.click('Mark "n.d." as missing')
    visitor.sees("10 rows × 2 variables")

    visitor.pick("True graph")
    visitor.upload("True graph file", "other.csv", "source,target\nx,y\n")
    visitor.sees("share no variable")
    visitor.upload("True graph file", "truth.csv", "source,target\nDose,Age\n")
    visitor.pick("Flip every edge")
    visitor.sees("Flipped as asked")
    assert visitor.download("Download the true graph").decode().splitlines()[1].startswith("age,dose")


def test_an_analyst_goes_from_counts_to_a_table_for_scenic(visitor):
    table = counts(30)
    table.loc["EGFR"] = table.loc["TP53"] * 2 + table.loc["EGFR"] // 20
    visitor.open("/data?source=upload")
    visitor.upload("Data file", "counts.csv", table.to_csv())
    visitor.sees("median library size")
    visitor.pick("Sample sheet and filter")
    visitor.upload("Sample sheet", "sheet.csv", "name,batch\n" + "".join(f"S{i},b{i % 2}\n" for i in range(30)))
    visitor.sees('Adjusted for "batch"')
    visitor.settle()
    count = visitor.page.get_by_role("spinbutton", name="How many")
    count.fill("25")
    count.press("Enter")
    visitor.sees("prepared to 25 × 30")

    visitor.click("Find the causes")
    visitor.click("Run")
    visitor.sees("Gene network")
    visitor.page.get_by_role("tab", name="Export").click()
    ranking = pd.read_csv(BytesIO(visitor.download("Download ranking for SCENIC")))
    assert list(ranking) == ["TF", "target", "importance"]
    assert set(ranking.iloc[0, :2]) == {"TP53", "EGFR"}
