import pytest

from benchmarks.live_client import Phone, Presenter
from tests.serving import QUICK, Server
from tests.support import ATTACK, save_gallery


@pytest.fixture(scope="package")
def server(tmp_path_factory, tiny_clip):
    """The built-in lessons on CLIP's architecture."""
    folder = tmp_path_factory.mktemp("live")
    save_gallery(folder / "patterns")
    (folder / "course.toml").write_text(f'galleries = ["patterns"]\n{ATTACK}')
    with Server(
        folder, f"--model={tiny_clip}", f"--course={folder / 'course.toml'}", script=QUICK
    ) as server:
        yield server


@pytest.fixture
def presenter(server):
    """With a class in its lobby."""
    presenter = Presenter(server.port, server.presenter_key)
    presenter.projector = presenter.start()
    yield presenter
    presenter.do("end")
    presenter.projector.hang_up()


@pytest.fixture
def join(server, presenter):
    phones = []

    def join(owner=""):
        phones.append(Phone(server.port, presenter.bookmark["code"], owner))
        phones[-1].until(lambda state: "status" in state)
        return phones[-1]

    yield join
    for phone in phones:
        phone.hang_up()
