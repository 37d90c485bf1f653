package host

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// refusal is a fault of a file, which no second attempt mends.
type refusal struct{ error }

// checkPath makes sure that only this user and root decide what runs, since a plugin runs as this user.
func checkPath(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	for _, path := range []string{target, filepath.Dir(target), filepath.Dir(path)} {
		info, err := os.Stat(path)
		if err == nil {
			err = checkWriters(path, info)
		}
		if err != nil {
			return err
		}
	}
	for _, dir := range []string{filepath.Dir(target), filepath.Dir(path)} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			// In a sticky folder such as /tmp, nobody can replace another's files.
			if info, err := os.Stat(dir); err == nil && info.Mode()&0o002 != 0 && info.Mode()&fs.ModeSticky == 0 {
				return fmt.Errorf("any user can replace what is in %s: run chmod o-w on it", dir)
			}
		}
	}
	return nil
}

func checkWriters(path string, info fs.FileInfo) error {
	if info.Mode()&0o022 != 0 {
		return fmt.Errorf("other users can write %s: run chmod go-w on it", path)
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to user %d, who can write it: give it to root, or to the user that runs the optimizer", path, stat.Uid)
	}
	return nil
}
