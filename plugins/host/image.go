package host

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// image is a plugin's file, read and checked.
type image struct {
	path, sum string
	checked   bool
	// inMemory, where the system allows one, is a copy of a binary. Running that leaves the file free to be
	// overwritten, and makes sure that what runs is what was checked. A script runs in place, beside its modules.
	inMemory *os.File
}

func (f file) load() (*image, error) {
	expected, err := f.expectedSum()
	if err != nil {
		return nil, refusal{err}
	}
	opened, err := f.open(f.path)
	if err != nil {
		return nil, refusal{err}
	}
	defer func() { _ = opened.Close() }()
	i, hash, content := &image{checked: expected != ""}, sha256.New(), bufio.NewReader(opened)
	if i.path, err = filepath.Abs(f.path); err != nil {
		return nil, err
	}
	var into io.Writer = hash
	if start, _ := content.Peek(2); string(start) != "#!" {
		if i.inMemory = memoryFile(f.name); i.inMemory != nil {
			into = io.MultiWriter(hash, i.inMemory)
		}
	}
	_, err = io.Copy(into, content)
	if i.sum = hex.EncodeToString(hash.Sum(nil)); err == nil && i.checked && i.sum != expected {
		err = refusal{fmt.Errorf("its SHA-256 is %s, and %s%s expects %s", i.sum, f.name, checksumSuffix, expected)}
	}
	if err == nil && i.inMemory != nil {
		i.inMemory, err = readOnly(i.inMemory)
	}
	if err != nil {
		i.close()
		return nil, err
	}
	return i, nil
}

// readOnly is needed because a file that is open for writing cannot be run.
func readOnly(written *os.File) (*os.File, error) {
	defer func() { _ = written.Close() }()
	return os.Open(descriptorPath(int(written.Fd())))
}

func descriptorPath(descriptor int) string { return fmt.Sprint("/proc/self/fd/", descriptor) }

func (i *image) close() {
	if i.inMemory != nil {
		_ = i.inMemory.Close()
	}
}
