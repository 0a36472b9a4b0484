"""Talking to the Hub: create the Space, upload it, and follow its build."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clip_lab.deploy.staging import OWNED
from clip_lab.errors import LabError, first_line
from clip_lab.presenter_key import VARIABLE, PresenterKey

POLL_SECONDS = 5.0
_LONGEST_BUILD_SECONDS = 45 * 60
_LOG_IN = (
    "Make a token with write access at https://huggingface.co/settings/tokens, then run "
    "`hf auth login` or set HF_TOKEN."
)
_NO_SPACE_NEEDED = "`clip-lab serve --share` gives a link from this computer, with no account."


class Space:
    def __init__(self, repo: str, tell: Callable[[str], None]) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo, re.ASCII):
            raise LabError(f"“{repo}” is not a Space's name. Write it as OWNER/NAME.")
        self.repo, self.name = repo, repo.partition("/")[2]
        self.is_private = False  # by an organisation's default, or as a duplicate
        self._tell = tell  # how the build is going
        self.link = f"https://{re.sub(r'[^a-z0-9]+', '-', repo.lower())}.hf.space"

    @property
    def outcome(self) -> str:
        if not self.is_private:
            return "The lab is running."
        return (
            "The Space is private, so its link gives students a 404. Make it public or protected "
            f"at https://huggingface.co/spaces/{self.repo}/settings. Then they can use:"
        )

    def require_account(self) -> None:
        """Check the token now, and not after minutes of embedding."""
        from huggingface_hub import HfApi, get_token

        if not get_token():
            raise LabError(f"You are not logged in to Hugging Face. {_LOG_IN} {_NO_SPACE_NEEDED}")
        try:
            HfApi().whoami()
        except Exception as error:
            raise self._explained(error, zero_gpu=False) from error

    def publish(self, folder: Path, zero_gpu: bool, key: PresenterKey) -> None:
        from huggingface_hub import HfApi, SpaceHardware

        api, hardware = HfApi(), SpaceHardware("zero-a10g") if zero_gpu else None
        try:
            if not api.repo_exists(self.repo, repo_type="space"):
                api.create_repo(
                    self.repo, repo_type="space", space_sdk="gradio", space_hardware=hardware
                )
            elif hardware:
                api.request_space_hardware(self.repo, hardware)
            api.add_space_secret(self.repo, VARIABLE, key.secret)
            # First, since the Hub goes by the one that it has already.
            api.upload_file(
                path_or_fileobj=folder / ".gitattributes",
                path_in_repo=".gitattributes",
                repo_id=self.repo,
                repo_type="space",
            )
            api.upload_folder(
                repo_id=self.repo,
                repo_type="space",
                folder_path=folder,
                commit_message="Deploy CLIP Lab",
                # A picture taken out of a gallery must not stay on the page.
                delete_patterns=[pattern for name in OWNED for pattern in (name, f"{name}/*")],
            )
            self._follow_build(api)
            about = api.space_info(self.repo)
            self.link, self.is_private = about.host or self.link, bool(about.private)
        except LabError:
            raise
        except Exception as error:  # the Hub client raises a dozen unrelated types
            raise self._explained(error, zero_gpu) from error

    def _follow_build(self, api: Any) -> None:
        logs = f"https://huggingface.co/spaces/{self.repo}?logs="
        deadline, shown, woken = time.monotonic() + _LONGEST_BUILD_SECONDS, "", False
        while time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)  # first, or the stage would still be that of the last build
            runtime = api.get_space_runtime(self.repo)
            stage = str(getattr(runtime.stage, "value", runtime.stage))
            if stage != shown:
                self._tell(f"The Space is at stage {stage}.")
                shown = stage
            if stage == "RUNNING":
                return
            if stage.endswith("ERROR"):
                cause = str(runtime.raw.get("errorMessage") or "no cause given").strip()[-600:]
                raise LabError(
                    f"The Space failed with {stage} ({cause}). Read the log at {logs}"
                    f"{'build' if stage == 'BUILD_ERROR' else 'container'}, mend the cause and "
                    f"deploy again. Meanwhile, {_NO_SPACE_NEEDED}"
                )
            if stage in ("PAUSED", "STOPPED", "SLEEPING") and not woken:
                api.restart_space(self.repo)
                woken = True
        raise LabError(f"The files are uploaded, but the Space is not up yet. Watch {logs}build.")

    def _explained(self, error: Exception, zero_gpu: bool) -> LabError:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 401:
            return LabError(f"Hugging Face does not accept your token (401). {_LOG_IN}")
        if status == 402 and zero_gpu:
            return LabError(
                "This account cannot host a ZeroGPU Space (402). A free one must be verified, 30 "
                f"days old and have fewer than two of them. {_NO_SPACE_NEEDED}"
            )
        if status == 402:
            return LabError(
                "A CPU Gradio Space needs a paid plan (402). With a free account, run this again "
                f"with --zero-gpu. Or: {_NO_SPACE_NEEDED}"
            )
        said = str(getattr(error, "server_message", "") or "no reason given")[:300].rstrip(".")
        if status == 403 and re.search("(?i)storage|quota", said):
            return LabError(
                f"{self.repo} has no room left (403: {said}). Its history counts too, so deploy "
                "under a new name, or with smaller galleries."
            )
        if status == 403:
            return LabError(
                f"Hugging Face refused (403: {said}). If that is about rights, your token may not "
                f"write to {self.repo}. Check that OWNER is you or an organisation of yours. "
                f"{_LOG_IN}"
            )
        return LabError(f"Hugging Face did not take the Space ({first_line(error)}). Try again.")
