// Package stormyaml reads storm.yaml as Storm does, and edits single keys without touching any other byte.
package stormyaml

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Error is a fault in the file's content.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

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
	content, err := os.ReadFile(path)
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
	if err := f.checkNode(f.root); err != nil {
		return nil, err
	}
	return f, f.readValues()
}

// Tree returns the top-level map of another file that Storm parses, or nil for a file of comments. A fault of syntax is an [*Error].
func Tree(path string, content []byte) (*yaml.Node, error) {
	f, err := parseSyntax(path, content)
	if err != nil {
		return nil, err
	}
	return f.root, nil
}

func parseSyntax(path string, content []byte) (*File, error) {
	text, bom := strings.CutPrefix(string(content), byteOrderMark)
	f := &File{Path: path, Values: map[string]string{}, bom: bom, lines: splitLines(text)}
	if err := f.checkCharacters(); err != nil {
		return nil, err
	}
	// Java reads stray bytes, such as Latin-1 in a comment, as replacement characters.
	decoder := yaml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "\ufffd")))
	var document, second yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return f, nil
	} else if err != nil {
		return nil, f.syntaxError(err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, f.errorAt(second.Line, "a second YAML document starts here, and Storm reads only files with one")
	} else if !errors.Is(err, io.EOF) {
		return nil, f.syntaxError(err)
	}
	root := document.Content[0]
	if root.Tag == "!!null" && root.Value == "" {
		return f, nil
	}
	if root.Kind != yaml.MappingNode {
		return nil, f.errorAt(root.Line, "expected settings of the form `key: value`"+hint(f.line(root.Line)))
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
	return strings.TrimRight(f.lines[number-1], lineBreaks)
}

// lineBreaks are YAML 1.1's.
const lineBreaks = "\r\n\u0085\u2028\u2029"

func splitLines(text string) []string {
	var lines []string
	start := 0
	for i, r := range text {
		if strings.ContainsRune(lineBreaks, r) && !strings.HasPrefix(text[i:], "\r\n") {
			end := i + len(string(r))
			lines, start = append(lines, text[start:end]), end
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}
