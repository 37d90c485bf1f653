package lab

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const nobody = 65534

// copyStorm gives the lab jars of its own, as the checkout may be closed to another user.
func (l *Lab) copyStorm() error {
	a := &l.artifacts
	lib, jar := l.Path("jars"), filepath.Join(l.dir, filepath.Base(a.Jar))
	content, err := os.ReadFile(a.Jar)
	err = errors.Join(err, os.WriteFile(jar, content, 0o644), os.CopyFS(lib, os.DirFS(a.Lib)))
	a.Lib, a.Jar, a.Distribution = lib, jar, ""
	return err
}

// dropRoot hands the lab's folder to the user nobody, who then runs all its processes.
// Only root can, and whoever is root only inside a namespace has no privilege to drop.
func (l *Lab) dropRoot() error {
	if os.Lchown(l.dir, nobody, nobody) != nil {
		return nil //nolint:nilerr // The user is not root.
	}
	l.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	return filepath.WalkDir(l.dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody)) //nolint:gosec // Nothing runs in the folder yet.
	})
}
