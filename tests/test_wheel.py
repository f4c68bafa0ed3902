"""The wheel works where no checkout is."""

import sys
import sysconfig

from tests.driving import PROJECT, load, sh, write


def test_an_installed_wheel_runs_the_demo(tmp_path):
    built = sh(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=PROJECT)
    assert built.returncode == 0, built.said
    [wheel] = tmp_path.glob("*.whl")
    sh(sys.executable, "-m", "venv", "--without-pip", "env", cwd=tmp_path)
    python = tmp_path / "env/bin/python"
    installed = sh(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel, cwd=tmp_path)
    assert installed.returncode == 0, installed.said
    # The dependencies are borrowed. Their folder's own .pth file, which leads to the checkout, is not read this way.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    write(packages, {"borrowed.pth": sysconfig.get_path("purelib")})
    where = sh(python, "-c", "import intake_audit; print(intake_audit.__file__)", cwd=tmp_path).stdout
    assert where.startswith(str(packages))

    done = sh(tmp_path / "env/bin/intake-audit", "demo", cwd=tmp_path)
    assert (done.returncode, load(tmp_path / "intake-demo/report.json")["summary"]["mismatch"]) == (0, 3), done.said
    assert sh(tmp_path / "env/bin/intake-audit", "init", "--pack=linux", cwd=tmp_path).returncode == 0
    for arguments in (["collector"], ["demo", "--lang=ko"]):
        assert sh(tmp_path / "env/bin/intake-audit", *arguments, cwd=tmp_path).returncode == 0
