import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
import yaml

from bench.make_tablet import make_tablet

NODES = 150


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def sides(folder, suffix):
    paths = (folder / "Tablet").glob(f"*{suffix}")
    return {p.stem: p.read_text("utf-8") for p in paths if p.stem not in ("Preamble", "header")}


def import_graph(folder):
    imports = {
        name: re.findall(r"(?m)^import Tablet\.(?!Preamble$)(\w+)$", text)
        for name, text in sides(folder, ".lean").items()
    }
    return nx.DiGraph(imports)


def run_command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "bench.make_tablet", *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "random"},
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def tablet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    make_tablet(folder, NODES, seed=3)
    return folder


def test_another_process_writes_the_same_bytes_from_the_same_seed(tablet, tmp_path):
    assert run_command(tmp_path / "new", "--nodes", NODES, "--seed", 3).returncode == 0
    assert contents(tmp_path / "new") == contents(tablet)


def test_another_seed_gives_another_tablet(tablet, tmp_path):
    make_tablet(tmp_path, NODES, seed=4)
    assert sides(tmp_path, ".lean").keys() != sides(tablet, ".lean").keys()


def test_a_tenth_of_the_nodes_gives_a_tenth_of_everything(tablet):
    lean, latex = sides(tablet, ".lean"), sides(tablet, ".tex")
    assert lean.keys() == latex.keys()
    assert len(lean) == NODES
    assert sum(text.startswith(r"\begin{definition}") for text in latex.values()) == 39
    assert import_graph(tablet).number_of_edges() == 700
    assert sum(text.count("\n") for text in lean.values()) == 53_000
    formulas = sum(len(re.findall(r"\\[(\[]", text)) for text in latex.values())
    assert formulas / NODES == pytest.approx(35, abs=1)


def test_every_node_lies_below_one_of_the_papers_eight_targets(tablet):
    graph = import_graph(tablet)
    metadata = yaml.safe_load((tablet / "formalization.yaml").read_text("utf-8"))
    targets = {r["paper_label"]: r["declaration"] for r in metadata["status"]["main_results"]}
    paper = (tablet / "paper/main.tex").read_text("utf-8")
    assert len(targets) == 8
    assert all(rf"\label{{{label}}}" in paper for label in targets)
    assert nx.is_directed_acyclic_graph(graph)
    assert {name for name in graph if graph.in_degree(name) == 0} == set(targets.values())


def test_a_node_cites_only_what_it_imports(tablet):
    graph = import_graph(tablet)
    for name, text in sides(tablet, ".tex").items():
        assert set(re.findall(r"\\noderef\{(\w+)\}", text)) == set(graph[name])


def test_a_folder_that_holds_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    result = run_command(tmp_path)
    assert result.returncode == 2
    assert "is not empty" in result.stderr
    assert contents(tmp_path) == {Path("notes.txt"): b"mine"}


def test_thirty_nodes_are_the_fewest(tmp_path):
    with pytest.raises(ValueError, match="at least 30 nodes"):
        make_tablet(tmp_path, 29)
    make_tablet(tmp_path, 30)
    assert len(import_graph(tmp_path)) == 30
