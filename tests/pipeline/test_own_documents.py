import pytest

from graftwork.graph.model import where
from tests.conftest import embedded_only, write_files


@embedded_only
@pytest.mark.parametrize("target", [".", "docs"])
def test_documents_that_are_read_as_outside_material_leave_the_project_at_once(engine, tmp_path, target):
    root = write_files(tmp_path / "shop", {"cart.py": "def total(): ...\n", "docs/paper.md": "# Paper\n\nOn backoff."})
    engine.call("init", path=str(root), embed=False)
    assert engine.call("ingest", targets=[str(root / target)], kind="folder", embed=False)["added"] == 1
    assert [file.id for file in engine.store.select(where("File"))] == ["file:cart.py"]
