package host

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// file is a plugin on disk. Two are equal if nothing that bears on running it has changed.
type file struct {
	name, path        string
	program, checksum stamp
	// named means that settings can choose it.
	named bool
	// refusal says why it must not run, or is empty.
	refusal string
	// vouchedFor means that the user named the file, so that its permissions do not matter.
	vouchedFor bool
}

type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

func stampOf(path string) stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return stamp{}
	}
	return stamp{inode: s.Ino, size: s.Size, changed: s.Ctim}
}

// With no dot in a name, neither a path nor a backup such as mine.old is ever taken for a plugin.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// CheckName says why no plugin in the folder can have the name, if none can.
func (f Folder) CheckName(name string) error {
	if slices.Contains(f.Reserved, name) {
		return fmt.Errorf("the name %s belongs to a built-in", name)
	}
	if !validName.MatchString(name) {
		return errors.New("a plugin's name has at most 64 letters, digits, - and _, and starts with a letter or digit")
	}
	return nil
}

// Names lists what settings may choose, and runs nothing.
func (f Folder) Names() (names []string) {
	files, _ := f.scan()
	for _, found := range files {
		if found.named {
			names = append(names, found.name)
		}
	}
	return names
}

// scan passes over what nobody meant as a plugin, and refuses the rest of what cannot be one, so that a mistake shows.
func (f Folder) scan() (files []file, err error) {
	entries, err := os.ReadDir(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the plugin folder cannot be read: %w", err)
	}
	for _, entry := range entries {
		found := file{name: entry.Name(), path: filepath.Join(f.Path, entry.Name())}
		info, err := os.Stat(found.path)
		misnamed, executable := f.CheckName(found.name), err == nil && info.Mode()&0o111 != 0
		switch {
		case strings.HasPrefix(found.name, "."), strings.HasSuffix(found.name, checksumSuffix):
			continue
		case err == nil && !info.Mode().IsRegular(), misnamed != nil && !executable:
			continue
		case misnamed != nil:
			err = fmt.Errorf("%w: rename the file", misnamed)
		case err == nil && !executable:
			err = fmt.Errorf("it is not executable: run chmod +x %s", found.path)
		case err == nil:
			err = checkPath(found.path)
		}
		if found.named = misnamed == nil; err != nil {
			found.refusal = err.Error()
		}
		found.program, found.checksum = stampOf(found.path), stampOf(found.path+checksumSuffix)
		files = append(files, found)
	}
	return files, nil
}
