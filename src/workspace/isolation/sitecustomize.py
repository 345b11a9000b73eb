"""Makes Python import from git fix's worktree what it would import from the user's checkout.

Python runs this at start-up, after the .pth files, and may run it twice. An editable install is
either an entry of sys.path or a finder, so both are turned.
Installed packages stay where they are.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

# Filled in when the file is written.
ROOTS = ("", "")
CHECKOUT, WORKTREE = ROOTS


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def redirected(path: str) -> str:
    """The same place in the worktree, for a path to the checkout's own code."""
    real = os.path.realpath(path)
    if not os.path.isabs(path) or not is_within(real, CHECKOUT) or is_within(real, WORKTREE):
        return path
    inside = real[len(CHECKOUT) :]
    is_installed = {"site-packages", "dist-packages"} & set(inside.split(os.sep))
    is_python = any(
        is_within(real, os.path.realpath(prefix)) and is_within(os.path.realpath(prefix), CHECKOUT)
        for prefix in (sys.prefix, sys.base_prefix)
    )
    return path if is_installed or is_python else WORKTREE + inside


class Finder:
    """Asks the other finders, and turns their answer."""

    is_git_fixs = True

    def find_spec(
        self, name: str, path: "list[str] | None" = None, target: object = None
    ) -> "ModuleSpec | None":
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                return self.turned(spec)
        return None

    @staticmethod
    def turned(spec: ModuleSpec) -> "ModuleSpec | None":
        if spec.has_location and redirected(spec.origin) != spec.origin:
            file = redirected(spec.origin)
            if not os.path.exists(file):
                message = "No module named {!r} in the tree to be committed".format(spec.name)
                raise ModuleNotFoundError(message, name=spec.name)
            return spec_from_file_location(spec.name, file)
        folders = [] if spec.has_location else list(spec.submodule_search_locations or [])
        if any(redirected(folder) != folder for folder in folders):
            spec.submodule_search_locations = [redirected(folder) for folder in folders]
        return spec


def run_next_sitecustomize() -> None:
    """This file hides the one that the installation may have."""
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(module_from_spec(spec))


def working_folder() -> str:
    """Empty if it has been removed."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def is_sent_to_checkout() -> bool:
    """It then takes its tests from there, and with turned imports would seem to read the worktree."""
    places = [working_folder(), *getattr(sys, "argv", [])[1:]]
    return any(redirected(it) != it and os.path.exists(redirected(it)) for it in places)


if not is_sent_to_checkout():
    # A strict install of setuptools is a folder of links to the code, which the finder turns.
    sys.path[:] = [entry if "__editable__." in entry else redirected(entry) for entry in sys.path]
    sys.meta_path[:] = [Finder()] + [it for it in sys.meta_path if not hasattr(it, "is_git_fixs")]
if __name__ == "sitecustomize":
    run_next_sitecustomize()
