// Package stormyaml reads storm.yaml as Storm does, and edits single keys without touching any other byte.
package stormyaml

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/yamldoc"
)

// Error is a fault in the file's content.
type Error = yamldoc.Error

// File is a parsed storm.yaml. Edits return a new one.
type File struct {
	Path string
	// Values holds each top-level key that has a value: scalars as plain text, lists and maps as JSON.
	Values map[string]string

	bom bool
	// lines keep their line ends.
	lines []string
	// root is the top-level mapping, or nil in a file of comments.
	root *yaml.Node
}

const byteOrderMark = "\ufeff"

// Read takes a missing file as an empty one, as Storm does.
func Read(path string) (*File, error) {
	content, err := input.ReadFile(path, yamldoc.MostMB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(path, content)
}

// Parse returns an [*Error] for content that Storm could not use.
func Parse(path string, content []byte) (*File, error) {
	f, err := parseSyntax(path, content)
	if err != nil || f.root == nil {
		return f, err
	}
	if err := f.checkNode(f.root, map[int][]rune{}); err != nil {
		return nil, err
	}
	return f, f.readValues()
}

func parseSyntax(path string, content []byte) (*File, error) {
	text, bom := strings.CutPrefix(string(content), byteOrderMark)
	f := &File{Path: path, Values: map[string]string{}, bom: bom, lines: yamldoc.SplitLines(text)}
	if i := slices.IndexFunc(f.lines, func(line string) bool { return strings.ContainsRune(line, 0) }); i >= 0 {
		return nil, f.errorAt(i+1, "the file looks like UTF-16, which Storm cannot read: save it as UTF-8")
	}
	// Java reads stray bytes, such as Latin-1 in a comment, as replacement characters.
	root, further, err := yamldoc.Decode(path, strings.ToValidUTF8(text, "\ufffd"))
	if further != nil {
		return nil, f.errorAt(further.Line, "a second YAML document starts here, and Storm reads only files with one")
	} else if err != nil {
		return nil, err
	}
	f.root = root
	return f, nil
}

// Bytes is the file's content.
func (f *File) Bytes() []byte {
	var content bytes.Buffer
	if f.bom {
		content.WriteString(byteOrderMark)
	}
	for _, line := range f.lines {
		content.WriteString(line)
	}
	return content.Bytes()
}

// Text is the file's lines, each ended by a line feed, so that an edit changes only those that it touches.
func (f *File) Text() string {
	var text strings.Builder
	for n := range f.lines {
		text.WriteString(f.line(n+1) + "\n")
	}
	return text.String()
}

func (f *File) errorAt(line int, cause string) error {
	return &Error{Path: f.Path, Line: max(1, min(line, len(f.lines))), Cause: cause}
}

// line returns a line by its number, without its end.
func (f *File) line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return strings.TrimRight(f.lines[number-1], yamldoc.LineBreaks)
}
