from netcordon.experiments.running import digests


def test_the_environment_follows_code_and_weights_but_not_caches(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "PACKAGE", tmp_path)
    (tmp_path / "deep" / "__pycache__").mkdir(parents=True)
    seen = [digests.environment()]
    for name in ("deep/a.py", "deep/w.safetensors", "deep/__pycache__/a.nbi", ".a.swp", "a.py~"):
        (tmp_path / name).write_text("x")
        seen.append(digests.environment())
    assert seen[0] != seen[1] != seen[2] == seen[3] == seen[4] == seen[5]
