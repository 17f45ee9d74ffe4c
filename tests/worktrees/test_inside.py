import resource

import pytest

from jupyter_orca.worktrees.inside import write_inside


def test_a_write_that_runs_out_of_room_leaves_the_folder_as_it_was(tmp_path):
    (folder := tmp_path / "worktree").mkdir()
    (picture := folder / "plot.png").write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_inside(folder, picture, bytes(10**7 + 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(folder.iterdir()) == [picture]
    assert picture.read_bytes() == b"old"
