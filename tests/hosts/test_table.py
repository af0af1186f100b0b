import subprocess
import sys

from kaizen.hosts.table import inside, installed, sandboxed


def test_finds_hosts_on_the_path_without_starting_them(tmp_path, monkeypatch):
    assert installed() == []
    (tmp_path / "claude").write_text(f"#!/bin/sh\n: > '{tmp_path}/started'")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert installed() == ["claude"]
    assert not (tmp_path / "started").exists()


def test_empty_marker_is_no_marker(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "")
    assert (inside(), sandboxed()) == (None, False)


def test_import_loads_nothing_else():
    code = "import os, sys; had = set(sys.modules); import kaizen.hosts.table; print(*sorted(set(sys.modules) - had))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert loaded.split() == ["kaizen", "kaizen.hosts", "kaizen.hosts.table"]
