import pytest

from kaizen.store.home import Home, find_root
from tests.support.folders import configured, lay_out


@pytest.mark.parametrize(
    ("start", "root"),
    [("app/src/deep", "app"), ("app/vendor/src", "app/vendor/src"), ("app/.kaizen/wt/one/src", "app"), ("new", "new")],
)
def test_the_root_is_the_nearest_project_within_the_repository(home, start, root):
    markers = (".kaizen/a", "app/.kaizen/a", "app/vendor/.git", "app/.kaizen/wt/one/.kaizen/a")
    lay_out(home, dict.fromkeys(markers, ""))
    assert find_root(home / start) == home / root


def test_a_home_behind_a_link_is_no_project_either(home, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(configured(home, ""))
    monkeypatch.setenv("HOME", str(tmp_path / "link"))
    assert find_root(home / "new") == home / "new"


def test_a_folder_of_the_users_keeps_its_ignore_file(tmp_path):
    lay_out(configured(tmp_path, "state: {dir: data}\n"), {"data/runs/.gitignore": "*.ckpt\n"})
    Home(tmp_path).make_data_folders()
    assert (tmp_path / "data/runs/.gitignore").read_text() == "*.ckpt\n"
    assert (tmp_path / "data/snapshots/.gitignore").read_text() == "*\n"
