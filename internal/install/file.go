package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

// private is the mode of files in the data folder, which are for Nimbus's user alone.
const private = 0o600

type file struct {
	path    string
	content []byte
	mode    fs.FileMode
}

func (f file) write() error {
	if f.mode == private {
		return writePrivate(f)
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	return f.replace()
}

// replace leaves the old content or the new, never a part. A file keeps its owner, and a link to it stays a link.
func (f file) replace() error {
	if target, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = target
	}
	next, err := renameio.NewPendingFile(f.path,
		renameio.WithTempDir(filepath.Dir(f.path)), renameio.WithStaticPermissions(f.mode))
	if err == nil {
		defer func() { _ = next.Cleanup() }()
		_, err = next.Write(f.content)
	}
	if err == nil {
		err = keepOwner(next.File, f.path)
	}
	if err == nil {
		err = next.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, err)
	}
	return nil
}

func keepOwner(next *os.File, path string) error {
	var old unix.Stat_t
	if unix.Stat(path, &old) != nil {
		return nil
	}
	if old.Mode&unix.S_IFMT != unix.S_IFREG {
		return errors.New("it is not a regular file")
	}
	err := next.Chown(int(old.Uid), int(old.Gid))
	if errors.Is(err, fs.ErrPermission) {
		// Only root may give a file away, but the group is what lets the old owner go on reading it.
		err = next.Chown(-1, int(old.Gid))
	}
	return err
}

func nearestExisting(path string) string {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

// writePrivate gives the file, and the folders that it needs, to whoever owns the folder that they are made in.
// Otherwise an install by root would lock Nimbus out of storm.local.dir.
func writePrivate(f file) error {
	dir := filepath.Dir(f.path)
	above := nearestExisting(dir)
	var owner unix.Stat_t
	err := unix.Stat(above, &owner)
	if err == nil {
		err = datadir.Dir(dir).Ensure()
	}
	if err == nil {
		err = f.replace()
	}
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	for path := f.path; path != above && err == nil; path = filepath.Dir(path) {
		err = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
	return err
}
