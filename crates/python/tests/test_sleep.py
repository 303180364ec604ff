import numpy as np
import pytest

import bispec

STAGES = ["W", "W", "N2", "N2", "N3", "N3", "W", "N2"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_night_gives_episodes_and_statistics(tmp_path):
    rng = np.random.default_rng(0)
    hertz = np.repeat([{"W": 10, "N2": 13, "N3": 1}[stage] for stage in STAGES], 1500)
    tones = np.sin(2 * np.pi * hertz * np.arange(len(hertz)) / 50)
    rows = [f"{30 * epoch},30,{stage}" for epoch, stage in enumerate(STAGES)]
    (tmp_path / "stages.csv").write_text("\n".join(["onset,duration,label", *rows]))
    for night in range(4):
        signal = tones + rng.normal(0, 0.3, len(tones))
        np.savetxt(tmp_path / f"{night}.csv", signal, header="EEG", comments="")
    rows = [f"{night}.csv,stages.csv,s{night}" for night in range(4)]
    (manifest := tmp_path / "all.csv").write_text("\n".join(["path,annotations,subject", *rows]))

    result = bispec.evaluate(manifest, "sleep", rate=50, episodes="N3")
    assert result["episodes"][0]["found"] == 4
    model = bispec.train(manifest, "sleep", rate=50)
    episodes = model.predict(signal, 50, episodes=True)
    assert [own["start"] for own in episodes] == [0, 60, 120, 180, 210]
    (night,) = model.sleep_statistics(signal, 50).values()
    assert (night["total_sleep"], night["wake_after_onset"]) == (2.5, 0.5)
