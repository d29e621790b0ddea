"""What Windows does differently, imitated on any system."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from helpers import trained
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMenuBar, QMessageBox, QStatusBar, QTableView, QWidget
from test_cli import cli

import raamsim.cli
from raamsim.data.files import decode_text
from raamsim.errors import UserError
from raamsim.gui.drawing.theme import look
from raamsim.gui.shell import application, launch
from raamsim.gui.widgets import dialogs

WITH_WINDOWS_PIPE = """
import errno, io, sys
from raamsim.cli import main

class Pipe(io.FileIO):
    def write(self, content):
        try:
            return super().write(content)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None

sys.stdout = sys.__stdout__ = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", closefd=False)))
main()
"""


@pytest.mark.parametrize("arguments", ["list", "--help", "train stack --set epochs=1"])
def test_a_closed_pipe_ends_a_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", WITH_WINDOWS_PIPE, *arguments.split()]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, encoding="utf-8")
    os.close(writer)
    assert result.returncode == 1 and "Error" not in result.stderr


def test_arguments_are_not_expanded(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(raamsim.cli, "prepare_output", lambda: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(sys, "argv", ["raamsim", "train", "[ab]"])
    with pytest.raises(SystemExit):
        raamsim.cli.main()
    assert "[ab]" in capsys.readouterr().err


def test_piped_input_is_read_as_a_file_is(tmp_path):
    trained("translation-memorise").save(tmp_path / "a.raam")
    piped = "we are old\r\n".encode("utf-8-sig") + "tengo sueño\r\n".encode("cp1252") + b"we are old\r\n"
    result = cli("ask", tmp_path / "a.raam", stdin=piped)
    first, second, third = result.stdout.splitlines()
    assert first == third != "" and second == ""
    with pytest.raises(UserError, match="line 2 is not UTF-8") as for_a_file:
        decode_text(piped)
    assert result.stderr == f"raamsim: {for_a_file.value}\n"


def test_a_byte_order_mark_doesnt_shift_the_line_reported():
    with pytest.raises(UserError, match="line 2 "):
        decode_text(b"\xef\xbb\xbfabc\n\xf1")


def test_the_switch_interval_is_a_whole_millisecond(qapp, monkeypatch):
    intervals = []
    monkeypatch.setattr(application, "sys", SimpleNamespace(platform="win32", setswitchinterval=intervals.append))
    monkeypatch.setattr(application, "gc", SimpleNamespace(disable=lambda: None, collect=lambda _generation: None))
    application.prepare(qapp)
    assert intervals == [0.001]


def test_text_is_drawn_by_freetype(qapp, monkeypatch):
    environment = {}
    monkeypatch.setattr(launch, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(launch, "os", SimpleNamespace(environ=environment))
    monkeypatch.setattr(application, "prepare", lambda _app: None)
    launch.start()
    assert environment == {"QT_QPA_PLATFORM": "windows:fontengine=freetype"}


def test_tables_and_menus_follow_the_text_size(qapp, qtbot, monkeypatch):
    set_sheet = qapp.setStyleSheet

    def set_sheet_and_system_fonts(sheet):
        set_sheet(sheet)
        for kind in ("QAbstractItemView", "QMenu", "QMenuBar", "QMessageBox", "QStatusBar"):
            QApplication.setFont(QFont(qapp.font().family(), 5), kind)

    def shown(kinds):
        widgets = [kind(parent) for kind in kinds]
        for widget in widgets:
            widget.ensurePolished()
        return widgets

    look().choose(zoom=1)
    parent = QWidget()
    qtbot.addWidget(parent)
    parent.show()
    kinds = QTableView, QMenu, QMenuBar, QMessageBox, QStatusBar
    older = shown(kinds)
    monkeypatch.setattr(qapp, "setStyleSheet", set_sheet_and_system_fonts)
    look().choose(zoom=1.5)
    sizes, wanted = {widget.font().pointSizeF() for widget in older + shown(kinds)}, qapp.font().pointSizeF()
    monkeypatch.undo()
    look().choose(zoom=1)
    assert sizes == {wanted}


def test_with_no_console_a_file_that_cant_be_opened_is_explained_in_a_box(qapp, monkeypatch):
    told = []
    monkeypatch.setattr(launch, "_require_display", lambda: None)
    monkeypatch.setattr(application, "sys", SimpleNamespace(platform="win32", stderr=None))
    monkeypatch.setattr(launch, "start", lambda: qapp)
    monkeypatch.setattr(dialogs, "tell", lambda _parent, text: told.append(text))
    with pytest.raises(UserError) as refusal:
        launch.launch("missing.raam")
    assert told == [str(refusal.value)]


@pytest.mark.parametrize(("given", "meant"), [("a.svg.png", "a.svg"), ("a.png", "a.png"), ("a.2.png", "a.2.png")])
def test_a_typed_suffix_outranks_the_one_that_the_dialog_adds(qapp, tmp_path, monkeypatch, given, meant):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / given), "Picture (*.png)"))
    monkeypatch.setattr(dialogs, "_remembered", Path)
    assert dialogs.file_to_save(None, "Export", "a", {".png": "Picture", ".svg": "Drawing"}) == tmp_path / meant


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has such libraries")
def test_qt_starts_beside_another_icu_library(tmp_path):
    """Any library will do for Anaconda's: it only has to lack the functions that Qt asks for."""
    shutil.copy(Path(sys.base_prefix, "python3.dll"), tmp_path / "icuuc.dll")
    start = f"import os; os.add_dll_directory({str(tmp_path)!r}); import raamsim.gui.widgets.keys"
    result = subprocess.run([sys.executable, "-c", start], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
