package install

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/stormvane/stormvane/internal/atomicfile"
)

// private is the mode of files in the data folder, which are for Nimbus's user alone.
const private = 0o600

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
	info, err := os.Stat(above)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(dir), 0o755)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = atomicfile.Write(f.path, f.content, f.mode)
	}
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	owner, known := info.Sys().(*syscall.Stat_t)
	for path := f.path; known && path != above && err == nil; path = filepath.Dir(path) {
		err = os.Lchown(path, int(owner.Uid), int(owner.Gid))
	}
	return err
}
