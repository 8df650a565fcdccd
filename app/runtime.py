"""The composition root: from settings to an opened brain and its toolbox."""

from app.settings import Settings
from app.tools.toolbox import Toolbox
from brain.clock import Clock
from brain.errors import Unavailable
from brain.home import Home
from brain.search import DEFAULT_MODEL


def open_toolbox(settings: Settings) -> Toolbox:
    """The tools. They open the brain on first use, so this succeeds even when the brain cannot open."""

    def open_and_embed() -> Home:
        home = open_home(settings)
        home.meaning.start()
        return home

    return Toolbox(open_and_embed, settings.mode)


def open_home(settings: Settings) -> Home:
    require_lasting_storage(settings)
    model = settings.embedding_model or DEFAULT_MODEL
    return Home(
        settings.data_dir,
        Clock(settings.zone),
        settings.config_path,
        settings.deletion_catchup_days,
        None if model.lower() == "off" else model,
    )


def require_lasting_storage(settings: Settings) -> None:
    """Railway discards a container's own disk at every deploy."""
    volume = settings.railway_volume
    if volume is None and settings.railway_environment is not None:
        raise Unavailable(
            "no_volume",
            "This Railway service has no volume, so the next deploy would erase the brain.",
            "In Railway, right-click the service, choose Attach Volume, mount it at /data and deploy again.",
        )
    if volume is not None and not settings.data_dir.resolve().is_relative_to(volume.resolve()):
        raise Unavailable(
            "no_volume",
            f"The data directory {settings.data_dir} is outside the Railway volume at {volume}, "
            "so the next deploy would erase the brain.",
            f"Set BRAINLLM_DATA_DIR to {volume} or a folder in it.",
        )
