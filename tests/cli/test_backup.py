from tests.operations.doubles import PASSPHRASE, admitted_by


def test_restore_shows_whom_it_would_admit_and_waits_for_consent(veinlock, state, passphrase, tmp_path):
    saved = tmp_path / "door.backup"
    assert veinlock("backup", saved, *passphrase).status == 0
    assert saved.stat().st_mode & 0o777 == 0o600
    veinlock("people", "remove", "Ben", "--yes")
    shown = veinlock("restore", saved, *passphrase)
    assert shown.status == 2
    assert "made on 20" in shown.out and "Not enrolled here now: Ben" in shown.out
    assert admitted_by(state) == {0: "Ada"}
    assert veinlock("restore", saved, *passphrase, "--yes").status == 0
    assert admitted_by(state) == {0: "Ada", 2: "Ben"}


def test_a_new_board_is_restored_with_a_passphrase_saved_on_windows(veinlock, passphrase, tmp_path):
    saved, new = tmp_path / "door.backup", tmp_path / "new"
    veinlock("backup", saved, *passphrase)
    passphrase[1].write_bytes(f"\ufeff{PASSPHRASE}\r\n".encode())
    assert (
        veinlock("restore", saved, *passphrase, "--yes", "--key-file", tmp_path / "key", state=new).status
        == 0
    )
    assert admitted_by(new) == {0: "Ada", 2: "Ben"}


def test_a_backup_does_not_replace_a_file_unasked(veinlock, state, passphrase):
    assert "Replace" in veinlock("backup", state / "vault.key", *passphrase).err
    assert admitted_by(state) == {0: "Ada", 2: "Ben"}


def test_automatic_backups_start_at_once_and_can_be_stopped(veinlock, passphrase, tmp_path):
    assert veinlock("backup", "--automatic", tmp_path, *passphrase).status == 0
    assert veinlock("vault", "status", "--json").json[0]["backup_folder"] == str(tmp_path)
    assert veinlock("backup", "--automatic-off").status == 0
    veinlock("people", "remove", "Ben", "--yes")
    assert len(list(tmp_path.glob("*.backup"))) == 1
