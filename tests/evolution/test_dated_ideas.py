from tests.conftest import embedded_only
from tests.evolution.test_dependency_ideas import NOTES, POURING, Maintainer


@embedded_only
def test_an_idea_from_a_changelog_has_the_date_in_its_releases_heading(engine, tmp_path):
    maintainer = Maintainer(engine, tmp_path)
    maintainer.start(POURING)
    releases = "# Kettle changelog\n\n## 3.1 (2030-06-01)\n\n- Fix the lid.\n\n## 3.0 (2030-05-01)\n\n#"
    maintainer.read(notes=NOTES.replace("# Kettle 3.0\n\n", releases))
    (idea,) = maintainer.ideas()
    assert idea["date"] == idea["plan"]["evidence"][0]["date"] == "2030-05-01"
