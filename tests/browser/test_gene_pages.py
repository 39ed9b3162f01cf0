from tests.simulated_counts import simulate_counts


def test_an_analyst_asks_about_a_gene_and_reads_regulons_from_a_list_and_a_prior(visitor):
    table, truth = simulate_counts(0, cells=80, genes=60, regulators=6, types=2, batch=0, bulk=True)
    regulator, target = truth.drop_duplicates("target", keep=False).iloc[-1, :2]
    visitor.open("/data?source=upload")
    visitor.upload("Data file", "counts.csv", table.to_csv())
    visitor.sees("What each explains")
    visitor.settle()
    visitor.pick("Ask about a gene")
    gene = visitor.page.get_by_role("textbox", name="What regulates this gene?")
    gene.fill(target)
    gene.press("Enter")
    visitor.sees(f"with {regulator}, beyond chance")

    visitor.pick("Regulator activity")
    visitor.upload("Prior network", "prior.csv", truth.to_csv(index=False))
    visitor.sees('regulons differ with "cell_type"')
    visitor.settle()
    visitor.click("Find the causes")
    visitor.pick("My list")
    names = visitor.page.get_by_role("textbox", name="Regulators")
    names.fill(" ".join(set(truth["source"])))
    names.blur()
    visitor.settle()
    visitor.click("Run")
    visitor.sees("are in the prior network, and the rest are new")
    visitor.page.get_by_role("tab", name="Regulons").click()
    sets = [line.split("\t") for line in visitor.download("Download targets (GMT)").decode().splitlines()]
    assert {name[:-3] for name, *_ in sets} <= set(truth["source"])
    assert any(name[:-3] == regulator and target in targets for name, _, *targets in sets)
