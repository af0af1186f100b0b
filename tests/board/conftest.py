import pytest

from tests.board.serving import Board


@pytest.fixture
def board(project):
    with Board(project.root) as served:
        yield served
