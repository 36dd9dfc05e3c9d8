import json
import os
import sys
import urllib.request
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from learnflow.cli.main import main
from tests.browser.jupyterlab import listening_address
from tests.course.grading.classroom import CELLS, SUMS, editing, hidden, set_work, solved, write_source, written


def test_copies_of_the_lessons_give_nothing_away():
    assert main(["assign", "--out", "out"]) == 0
    assert {path.suffix for path in Path("out").glob("0*")} == {".ipynb"} and not Path("out/.no-progress").exists()
    for path in Path("out").glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert not any(cell.get("outputs") or "### BEGIN" in cell.source for cell in notebook.cells)
    transpose = Path("out/03-transpose.ipynb").read_text(encoding="utf-8")
    assert not any(secret in transpose for secret in ("(5, 7, 4)", "perm.index", "seed="))


@pytest.mark.parametrize("name", ["3", "03", "transpose", "03-transpose", "notebooks/03-transpose.ipynb"])
def test_a_lesson_answers_to_its_number_and_its_name(name):
    main(["assign", name, "--out", "out"])
    assert os.listdir("out") == ["03-transpose.ipynb"]


def test_a_teachers_notebook_gets_blanks_roles_and_only_the_files_that_it_names(capsys):
    write_source()
    Path("source/grades.csv").write_text("private", encoding="utf-8")
    main(["assign", "--source", "source", "--out", "source/release"])
    said = capsys.readouterr().out
    assert "3 points (double 2, answer 1)" in said and "Checked: your solutions earn full points" in said
    assert "Held back:\n  grades.csv: no notebook uses it" in said
    assert sorted(os.listdir("source/release")) == ["factor.txt", "homework.ipynb"]
    cells = nbformat.read("source/release/homework.ipynb", 4).cells
    assert cells[3].source == "def double(x):\n    return ...  # your answer here"
    assert cells[5].source == "answer = ...  # your answer here" and "42" not in cells[6].source
    assert cells[4].metadata.nbgrader.points == 2 and cells[2].metadata.editable is False


def test_work_is_never_written_over(capsys):
    main(["assign", "3", "--out", "out"])
    Path("out/03-transpose.ipynb").write_text("my work", encoding="utf-8")
    main(["assign", "2", "3", "--out", "out"])
    assert Path("out/03-transpose.ipynb").read_text(encoding="utf-8") == "my work"
    assert Path("out/02-stack.ipynb").exists() and "Kept 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("### BEGIN SOLUTION\nx = 1", "cell 8 of homework.ipynb has a ### BEGIN SOLUTION without its ### END"),
        ("x = 1\n### END SOLUTION", "without its ### BEGIN"),
        ("### AUTOTEST double(2)", "'### AUTOTEST double(2)' in line 1"),
        ("# points: five\nassert answer", "Write the points as a number"),
        ("# points: 1/2\nassert answer", "Write the points as a number"),
        ("# points: -1\nassert answer", "Write the points as a number"),
        ("# points: 1,000\nassert answer", "Write the points as a number"),
        ("# points: 1\nassert answer\n# points: 2\nassert answer", "more than once"),
        (hidden("# to do"), "a test with no code"),
        ("# name: double\n" + hidden("assert answer"), "was one copied?"),
        ("# files: nowhere.csv", "'nowhere.csv' is listed"),
        ("y = 1 + (2\n### BEGIN SOLUTION\n+ 3)\n### END SOLUTION", "not valid Python without its solution"),
        *(
            (f"x = 1\n{slip}\nx = 2", f"{slip!r} in line 2")
            for slip in (
                *("### BEGIN SOLUTIONS", "### BEGIN SOLUTON", "### BEGIN  SOLUTION", "# BEGIN_SOLUTION"),
                *("### START SOLUTION", "### Solution begin", "### BEGIN HIDDEN TEST", "### BEGIN HIDDEN"),
                *("y = 3  ### BEGIN SOLUTION", "y = 3  # SOLUTION", "### BEGIN\u00a0SOLUTION", "### BEIGN SOLUTION"),
            )
        ),
    ],
)
def test_a_faulty_lesson_is_refused_before_anything_is_written(cell, words, capsys):
    write_source([*CELLS, cell])
    assert main(["assign", "--source", "source", "--out", "out"]) == 2
    assert words in capsys.readouterr().err and not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing", "--out", "out"], "choose from 00-start"),
        (["--source", "nowhere", "--out", "out"], "no folder called nowhere"),
        (["--source", "source", "--out", "source"], "with their solutions"),
        (["--out", "source/factor.txt"], "cannot write"),
    ],
)
def test_bad_arguments_get_one_line(arguments, words, capsys):
    write_source()
    assert main(["assign", *arguments]) == 2
    error = capsys.readouterr().err
    assert words in error and error.count("\n") == 1


def assign(*options):
    return main(["assign", "--source", "source", "--out", "out", *options])


def put(files):
    for name, text in files.items():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        Path("source", name).write_text(text, encoding="utf-8")


FILES = {
    **dict.fromkeys(["data/train.csv", "data/labels.csv", "images/a.png", "images/b.png", "results/x.csv"], ""),
    **dict.fromkeys(["old/class.json", "old/grades.csv", "out.csv", "grades.csv", "kit/__init__.py", "kit/key.py"], ""),
    "helpers.py": "from kit.tools import load\nfrom pathlib import Path\nP = Path(__file__).parent / 'table.txt'",
    "kit/tools.py": "from . import units\nload = 1",
    "kit/units.py": "",
    "table.txt": "",
}


@pytest.mark.parametrize(
    ("code", "given"),
    [
        ("results = [1]\nprint(results)\nprint('results')\nrow['results']\nplot('results')", ""),
        ("open('data/train.csv')  # not 'grades.csv'", "data/train.csv"),
        ("folder = Path('data')\nread_csv(folder / 'train.csv')", "data/train.csv"),
        ("read_csv(os.path.join('./data', 'train.csv'))", "data/train.csv"),
        ("read_csv(f'data/{split}.csv')", "data/train.csv"),
        ("os.listdir('data')", "data/train.csv"),
        ("Path('images').glob('*.png')", "images/a.png images/b.png"),
        ("image_dataset_from_directory('images')\n# hidden files: images/b.png", "images/a.png"),
        ("glob('*.csv'); os.listdir('.'); os.listdir('old'); open('../secret'); open('old/grades.csv')", ""),
        ("name = 'out.csv'\ntable.to_csv(name)\nread_csv(name)", ""),
        (f"key = f'grade{{n}}'; note = '{'很' * 200}'", ""),
        ("import helpers", "helpers.py kit/__init__.py kit/tools.py kit/units.py table.txt"),
        ("%run kit/units.py", "kit/units.py"),
        ("# files: images/, table.txt", "images/a.png images/b.png table.txt"),
        ("### BEGIN SOLUTION\nopen('table.txt')\n### END SOLUTION", ""),
        ("# Read `table.txt`.\n### BEGIN SOLUTION\nopen('table.txt')\n### END SOLUTION", "table.txt"),
        (
            new_markdown_cell("![a](images/a.png) (results)\n### BEGIN SOLUTION\n![](images/b.png)\n### END SOLUTION"),
            "images/a.png",
        ),
    ],
)
def test_students_get_the_files_that_they_need_and_each_other_is_listed(code, given, capsys):
    set_work(code, SUMS[0], hidden("from kit import key\nassert open('data/labels.csv')"))
    put(FILES)
    assert assign("--no-check") == 0
    out = {path.relative_to("out").as_posix() for path in Path("out").rglob("*") if path.is_file()}
    assert out == {"sums.ipynb", *given.split()}
    got, _, held = capsys.readouterr().out.partition("Held back:")
    assert all(f"  {name}: " in (got if name in out else held) for name in FILES)


def test_no_secret_is_in_a_hand_out():
    picture = {"image/png": "SECRETAA"}
    question = written(model="SECRET ![](attachment:mine.png)\n")
    question.source += "\n![](attachment:given.png)\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    question.attachments = {"mine.png": picture, "unused.png": picture, "given.png": {"image/png": "OPEN"}}
    output = nbformat.v4.new_output("stream", text="SECRET")
    shared = "\n".join(["# hidden files: SECRET.txt", solved("g", "x + SECRET"), hidden("assert g(1) != SECRET")])
    set_work(question, new_code_cell(SUMS[0], outputs=[output], metadata={"colab": {"output": "SECRET"}}), shared)
    put({"SECRET.txt": ""})
    assert assign("--no-check") == 0 and os.listdir("out") == ["sums.ipynb"]
    text = Path("out/sums.ipynb").read_text(encoding="utf-8")
    assert "SECRET" not in text and "OPEN" in text and "**4 points**" in text and "# name" not in text
    nbformat.validate(nbformat.reads(text, 4))


@pytest.mark.parametrize(
    "answer",
    [
        "def g():\n    pass\nfor i in range(2):\n    ### BEGIN SOLUTION\n    y = i\n    ### END SOLUTION",
        "class A:\n    def __init__(self):\n        ### BEGIN SOLUTION\n        self.a = 1\n"
        "        ### END SOLUTION\nA()",
        "class A:\n    ### BEGIN SOLUTION\n    def a(self):\n        return 1\n    ### END SOLUTION",
        "layers = [\n    1,\n    ### BEGIN SOLUTION\n    2,\n    ### END SOLUTION\n    3,\n]",
    ],
)
def test_a_blank_runs_wherever_the_solution_stood(answer):
    set_work(answer)
    assert assign() == 0
    code = nbformat.read("out/sums.ipynb", 4).cells[0].source
    exec(code, {})
    assert "your answer here" in code


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([SUMS[0], hidden("assert f(1) == 3")], "Your own solution fails f."),
        ([SUMS[0], hidden("assert open('ta' + chr(98) + 'le' * 1)")], "FileNotFoundError"),
        ([SUMS[0], hidden("assert f(1)")], "The test f passes on the blank copy"),
        ([hidden("assert True")], "The blank copy earns the points of test"),
    ],
)
def test_the_check_finds_a_faulty_assignment(cells, words, capsys, no_kernels):
    set_work(*cells)
    assert assign("--strict") == 2 and not Path("out").exists()
    assert assign() == 0 and words in capsys.readouterr().err


def test_a_copy_is_out_of_date_when_its_source_has_changed_and_not_when_it_is_worked_on(capsys):
    set_work("size = 1", *SUMS)
    assign("--no-check")
    work = nbformat.read("out/sums.ipynb", 4)
    work.cells[0].source = "size = 5"
    nbformat.write(work, "out/sums.ipynb")
    assign("--no-check")
    assert "out of date" not in capsys.readouterr().out
    with editing() as cells:
        cells[0].source = "size = 2"
    assign("--no-check")
    assert "out of date" in capsys.readouterr().out


def test_lab_opens_the_start_page_with_this_python(tmp_path):
    other = tmp_path / "data/kernels/python3/kernel.json"
    other.parent.mkdir(parents=True)
    other.write_text('{"argv": ["another-python"], "display_name": "Other", "language": "python"}', encoding="utf-8")
    parts = {"JUPYTER_DATA_DIR": "data", "JUPYTER_RUNTIME_DIR": "data/runtime", "JUPYTER_CONFIG_DIR": "config"}
    folders = {name: str(tmp_path / part) for name, part in parts.items()}
    options = ["--no-browser", "--port", "0", "--ip=127.0.0.1", "--IdentityProvider.token=word"]
    command = [sys.executable, "-m", "learnflow", "lab", *options]
    with psutil.Popen(command, env=os.environ | folders) as lab:
        try:
            address = listening_address(lab, tmp_path / "data/runtime")
            assert address, "JupyterLab did not start"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            kernels = json.load(direct.open(f"{address}/api/kernelspecs?token=word"))["kernelspecs"]
            assert kernels["python3"]["spec"]["argv"][0] == sys.executable
            assert "/lab/tree/00-start.ipynb" in direct.open(f"{address}/?token=word").url
            assert direct.open(f"{address}/api/contents/03-transpose.ipynb?token=word").status == 200
        finally:
            lab.terminate()
    assert Path("learnflow-lessons/00-start.ipynb").exists()


def test_data_that_a_helper_reads_from_another_modules_folder_comes_along(no_kernels, capsys):
    set_work("def never_called():\n    import helpers", *SUMS, new_markdown_cell("Why?\n# points: 2\nAs it is."))
    Path("source/data").mkdir()
    Path("source/helpers.py").write_text("from paths import DATA\nopen(DATA / 'train.csv')", encoding="utf-8")
    Path("source/paths.py").write_text("from pathlib import Path\nDATA = Path('data')", encoding="utf-8")
    for name in ("train.csv", "key.csv"):
        Path("source/data", name).write_text("1", encoding="utf-8")
    assert main(["assign", "--source", "source", "--out", "out"]) == 0 and os.listdir("out/data") == ["train.csv"]
    assert "Cell 4 has no model answer between markers" in capsys.readouterr().out


def test_the_check_finds_that_students_lack_a_file(no_kernels, capsys):
    set_work("# hidden files: key.csv\nopen('key.csv').close()", *SUMS)
    Path("source/key.csv").write_text("1", encoding="utf-8")
    assert main(["assign", "--source", "source", "--out", "out", "--strict"]) == 2
    assert "does not run from the files that students get" in capsys.readouterr().err


def test_a_marker_without_its_edge_is_told_both(capsys):
    set_work(SUMS[0], "# points: 1\n### HIDDEN TESTS\nassert f(1) == 2")
    assert main(["assign", "--source", "source", "--out", "out"]) == 2
    assert "### BEGIN HIDDEN TESTS above them, and ### END HIDDEN TESTS below" in capsys.readouterr().err
