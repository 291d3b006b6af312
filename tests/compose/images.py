"""The base images to test on: the official ones, or stand-ins made of Debian and conda-forge packages.

AIW_TEST_IMAGES=official or AIW_TEST_IMAGES=stand-in chooses. Unset, stand-ins are built only when a pull fails.
`python -m tests.compose.images` prints the settings that make `docker compose` use the result.
"""

import asyncio
import hashlib
import os
import re
import shutil
import ssl
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rattler

from tests.support.commands import CHECKOUT, run

RECIPES = Path(__file__).with_name("stand_ins")
CONDA_PACKAGES = {
    "python": None,
    "postgres": "postgresql 18.*, pgvector",
    "redis": "redis-server 8.*",
    "meilisearch": "meilisearch",
}
CA_BUNDLE = "/etc/ssl/certs/host-bundle.pem"


def base_images():
    """Returns an image for each of compose.yaml's image variables."""
    choice = os.environ.get("AIW_TEST_IMAGES")
    assert choice in (None, "official", "stand-in"), "Set AIW_TEST_IMAGES to official or stand-in."
    if choice != "stand-in":
        try:
            return _pull_official()
        except (AssertionError, subprocess.TimeoutExpired):
            if choice == "official":
                raise
    return _build_stand_ins()


def official_images():
    return dict(re.findall(r"\$\{(AIW_\w+_IMAGE):-([^}]+:[^}]+)\}", (CHECKOUT / "compose.yaml").read_text()))


def install_from_conda_forge(packages, folder, *, runs_at=None):
    async def install():
        wanted = packages.split(", ")
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, alternative_target_prefix=runs_at, show_progress=False)

    asyncio.run(install())


def _pull_official():
    images = {variable: os.environ.get(variable, image) for variable, image in official_images().items()}
    for image in images.values():
        run("docker", "pull", "--quiet", image)
    return images


def _build_stand_ins():
    # The tag follows the recipes, so a later run reuses the images until one changes.
    sources = [Path(__file__), *sorted(RECIPES.iterdir()), _host_ca_bundle()]
    tag = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    debian = f"aiw-stand-in-debian:{tag}"
    images = {name: f"aiw-stand-in-{name}:{tag}" for name in CONDA_PACKAGES}
    if not _exists(debian):
        _bootstrap_debian(debian)
    with ThreadPoolExecutor() as pool:
        for build in [pool.submit(_build, name, image, debian) for name, image in images.items() if not _exists(image)]:
            build.result()
    return {f"AIW_{name.upper()}_IMAGE": image for name, image in images.items()}


def _exists(image):
    return bool(run("docker", "images", "--quiet", image))


def _host_ca_bundle():
    """A network that blocks registries often has its own authority for the package mirrors."""
    return Path(ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt")


def _download_settings():
    """Such a network may need the model fetched in its own way."""
    names = ("HF_ENDPOINT", "HF_HUB_DISABLE_XET", "HF_HUB_DOWNLOAD_TIMEOUT", "HF_HUB_ETAG_TIMEOUT")
    return {name: os.environ[name] for name in names if name in os.environ}


def _bootstrap_debian(image):
    assert shutil.which("mmdebstrap"), "Building stand-in images needs mmdebstrap. Install it with apt-get."
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder) / "debian.tar"
        run(
            "mmdebstrap",
            "--variant=apt",
            "--include=ca-certificates,netbase,passwd,tzdata",
            '--aptopt=Acquire::Check-Valid-Until "false"',
            '--aptopt=Acquire::Languages "none"',
            # As in the slim images.
            '--aptopt=Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache ""',
            '--aptopt=DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb || true"; }',
            *(f"--dpkgopt=path-exclude=/usr/share/{folder}/*" for folder in ("doc", "info", "locale", "man")),
            "--dpkgopt=force-unsafe-io",
            f"--customize-hook=upload {_host_ca_bundle()} {CA_BUNDLE}",
            "trixie",
            archive,
        )
        path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        variables = f"ENV PATH={path} LANG=C.UTF-8 SSL_CERT_FILE={CA_BUNDLE} PIP_CERT={CA_BUNDLE}"
        variables += "".join(f" {name}={value}" for name, value in _download_settings().items())
        run("docker", "import", "--change", variables, archive, image)


def _build(name, image, debian):
    with tempfile.TemporaryDirectory() as folder:
        context = Path(shutil.copytree(RECIPES, Path(folder) / "context"))
        if package := CONDA_PACKAGES[name]:
            install_from_conda_forge(package, context / "packages", runs_at="/opt/packages")
        recipe = context / f"{name}.Dockerfile"
        run("docker", "build", "--force-rm", f"--build-arg=DEBIAN={debian}", "-f", recipe, "-t", image, context)


if __name__ == "__main__":
    for variable, image in base_images().items():
        print(f"{variable}={image}")
