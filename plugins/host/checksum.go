package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const checksumSuffix = ".sha256"

// expectedSum is empty if the plugin has no checksum file.
func (f file) expectedSum() (string, error) {
	const mostBytes = 64 << 10
	path := f.path + checksumSuffix
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	opened, err := f.open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = opened.Close() }()
	content, err := io.ReadAll(io.LimitReader(opened, mostBytes))
	if err != nil {
		return "", err
	}
	sum, err := parseChecksum(string(content))
	if err != nil {
		return "", fmt.Errorf("%s %w: write it with sha256sum %s", path, err, f.name)
	}
	return sum, nil
}

// open judges the file that it opened, not whatever has the path a moment later. It does not wait for a pipe.
func (f file) open(path string) (*os.File, error) {
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a file", path)
	} else if err == nil && !f.vouchedFor {
		err = checkWriters(path, info)
	}
	if err != nil {
		_ = opened.Close()
		return nil, err
	}
	return opened, nil
}

var sumPattern = regexp.MustCompile(`\b[0-9a-f]{64}\b`)

// parseChecksum takes the one sum in the output of sha256sum, shasum, openssl or Get-FileHash.
func parseChecksum(content string) (string, error) {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), content) // What it cannot decode holds no sum.
	switch sums := sumPattern.FindAllString(strings.ToLower(text), 2); len(sums) {
	case 0:
		return "", errors.New("holds no SHA-256 sum")
	case 1:
		return sums[0], nil
	default:
		return "", errors.New("holds more than one sum")
	}
}
