"""test_prairie_grass_scores.py: the scores of a made-up table, worked out on paper."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("prairie_grass_scores.py")
TABLE = """run,q_g_s,ustar_m_s,obukhov_m,cy50_g_m2,cy100_g_m2,cy200_g_m2,cy400_g_m2,cy800_g_m2
1,50.0,0.3,-10,1,1,1,1,1
2,50.0,0.2,20,1,1,1,1,1
"""
SUMMARY = """parameters.q_g_s,parameters.ustar_m_s,parameters.obukhov_m,status,\
arc_50,arc_100,arc_200,arc_400,arc_800
50,0.3,-10,complete,1000,1000,1000,1000,1000
50,0.2,20,complete,250,500,1000,2000,4000
"""


def score(folder, summary):
    (folder / "table.csv").write_text(TABLE)
    (folder / "summary.csv").write_text(summary)
    words = [sys.executable, SCRIPT, folder / "table.csv", folder]
    return subprocess.run(words, capture_output=True, text=True)


def test_scores_by_stability_and_arc(tmp_path):
    lines = score(tmp_path, SUMMARY).stdout.splitlines()
    # The stable run's mean is 1.55, and its squared errors add up to 10.8125.
    assert lines[2:6] == [
        "| all | 10 | 80.0% | -0.242 | 0.85 | 1.00 |",
        "| unstable | 5 | 100.0% | 0.000 | 0.00 | 1.00 |",
        "| stable | 5 | 60.0% | -0.431 | 1.40 | 1.00 |",
        "| at 50 m | 2 | 50.0% | 0.462 | 0.45 | 2.00 |",
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("20,complete", "20,failed", "member 1 is failed"),
        ("0.2,20", "0.2,30", "member 1 does not have the parameters"),
        ("arc_800", "far", "'arc_800' is missing"),
        ("4000", "0", "nothing at 800 m"),
        (SUMMARY.splitlines()[-1], "", "2 runs, and the sweep 1"),
    ],
)
def test_a_sweep_that_does_not_match_is_refused(tmp_path, old, new, cause):
    done = score(tmp_path, SUMMARY.replace(old, new))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
