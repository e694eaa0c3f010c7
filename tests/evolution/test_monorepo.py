import pytest

from graftwork.tools import execute
from tests.conftest import embedded_only, write_files
from tests.evolution.shop import FILES

KILN = {
    "kiln/go.mod": "module kiln\n",
    "kiln/README.md": "# kiln\n\nControls the firing of a pottery kiln: temperature ramps, soaks and cooling.\n",
    "kiln/firing.go": """package kiln

// Ramp raises the kiln's temperature at a steady rate until the glaze melts.
func Ramp(kiln Kiln, degreesPerHour int, target int) { kiln.Heat(degreesPerHour, target) }

// Soak holds the kiln at its peak temperature so that the clay matures evenly.
func Soak(kiln Kiln, minutes int, peak int) { kiln.Hold(peak, minutes) }

// Cool lets the kiln cool slowly so that the pots and their glaze do not crack.
func Cool(kiln Kiln, degreesPerHour int) { kiln.Vent(degreesPerHour) }

// ReadThermocouple measures the temperature inside the firing chamber of the kiln.
func ReadThermocouple(kiln Kiln, probe Probe) int { return probe.Degrees(kiln.Chamber) }

// Bisque fires raw clay pots once, before any glaze is applied to the pottery.
func Bisque(kiln Kiln, pots []Pot) { Ramp(kiln, slowRate, bisqueCone); Soak(kiln, shortSoak, bisqueCone) }
""",
    "kiln/sensor.go": """package kiln

// PollSensor adds random jitter to the exponential backoff delay between retries of failed requests.
func PollSensor(kiln Kiln) { kiln.RetryWithJitter(exponentialBackoff) }
""",
}
NOTES = {
    "jitter.md": "Add random jitter to the exponential backoff delay between retries of failed HTTP requests, "
    "so that clients that retry together do not overload the server.",
    "pid.md": "Use a PID controller to hold a pottery kiln's temperature during the soak, which reduces overshoot "
    "by 80% so that the glaze matures evenly.",
}


@pytest.fixture
def both(engine, tmp_path):
    files = {f"store/{path}": text for path, text in FILES.items()} | KILN
    execute(engine, "init", {"path": str(write_files(tmp_path / "both", files))})
    execute(engine, "ingest", {"targets": [str(write_files(tmp_path / "notes", NOTES))]})
    return engine


def listed(engine, path):
    return execute(engine, "ideas", {"path": path})["ideas"]


@embedded_only
def test_each_part_gets_its_own_ideas_whatever_another_part_has(both):
    for part, word in ("store", "jitter"), ("kiln", "PID"):
        (idea,) = listed(both, part)
        assert (idea["part"], idea["status"]) == (part, "pending") and word in idea["quote"]
    execute(both, "evolve", {})
    for part in "store", "kiln":
        (idea,) = listed(both, part)
        assert idea["part"] == part
        assert all(target["path"].startswith(f"{part}/") for target in idea["plan"]["targets"])
        assert f"for {part}" in idea["plan"]["markdown"]
