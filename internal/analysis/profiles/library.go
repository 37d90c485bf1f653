package profiles

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// FolderName is that of the library in the data folder.
const FolderName = "profiles"

// Library is a folder with a file for each class, named after it. New rows go into CLASS.arff, and a CLASS.csv is read too.
type Library string

func (l Library) path(class, format string) string {
	return filepath.Join(string(l), url.PathEscape(class)+format)
}

// Classes lists those that have a file. A library that does not exist yet has none.
func (l Library) Classes() (classes []string, err error) {
	files, err := os.ReadDir(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		format := filepath.Ext(file.Name())
		if class, bad := url.PathUnescape(strings.TrimSuffix(file.Name(), format)); bad == nil && (format == ARFF || format == CSV) {
			classes = append(classes, class)
		}
	}
	slices.Sort(classes)
	return slices.Compact(classes), err
}

// Rows is empty for a class without a profile.
func (l Library) Rows(class string) ([]Row, error) {
	if l == "" || class == "" {
		return nil, nil
	}
	fromCSV, errCSV := l.read(class, CSV)
	fromARFF, errARFF := l.read(class, ARFF)
	return append(fromCSV, fromARFF...), errors.Join(errCSV, errARFF)
}

func (l Library) read(class, format string) ([]Row, error) {
	rows, err := ReadFile(l.path(class, format))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return rows, err
}

// Add replaces the rows of the same points, and equal ones. It leaves a file that it cannot read as it is.
func (l Library) Add(class string, added ...Row) error {
	if err := os.MkdirAll(string(l), 0o755); err != nil {
		return err
	}
	folder, err := os.Open(string(l))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("cannot lock %s: %w", l, err)
	}
	rows, err := l.read(class, ARFF)
	if err != nil {
		return err
	}
	text := func(r Row) string { return string(Encode(CSV, class, []Row{r})) }
	again := map[string]bool{}
	for _, r := range added {
		again[text(r)] = true
	}
	rows = slices.DeleteFunc(rows, func(old Row) bool {
		return again[text(old)] || slices.ContainsFunc(added, func(r Row) bool { return r.SamePoint(&old) })
	})
	return renameio.WriteFile(l.path(class, ARFF), Encode(ARFF, class, append(rows, added...)), 0o644, renameio.IgnoreUmask())
}

// Closest picks the rows that say most about one use of their class, which may be constructed otherwise elsewhere:
// those of the same component of the same topology, else those of the same id, else all. Rough ones count only for want of others.
func Closest(rows []Row, topology, component string) []Row {
	for _, keep := range []func(Row) bool{
		func(r Row) bool { return r.Component == component },
		func(r Row) bool { return r.Topology == topology },
		func(r Row) bool { return !r.Rough },
	} {
		if slices.ContainsFunc(rows, keep) {
			rows = slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return !keep(r) })
		}
	}
	return rows
}
