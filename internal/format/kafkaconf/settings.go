package kafkaconf

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stormvane/stormvane/internal/format/input"
)

// mostMB is for the file and each that it names. A store of all public authorities has a fifth of a megabyte.
const mostMB = 4

// settings are a file's properties, or a login module's options.
type settings map[string]string

func readSettings(path string) (settings, error) {
	content, err := input.ReadFile(path, mostMB)
	if err != nil {
		return nil, err
	}
	// Java's tools read Latin-1, and librdkafka's UTF-8.
	encoding := charmap.ISO8859_1.NewDecoder()
	if utf8.Valid(content) {
		encoding = unicode.UTF8.NewDecoder()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding), content)
	if err != nil || slices.Contains(text, 0) {
		return nil, fmt.Errorf("%s is not text: give a Kafka client's properties file", path)
	}
	s, err := input.Properties(path, text)
	for key, value := range s {
		// So does Kafka, even with passwords.
		s[key] = strings.TrimSpace(value)
	}
	return s, err
}

// spelling is the first of a setting's names that has a value, or else the first of all.
func (s settings) spelling(keys ...string) string {
	for _, key := range keys {
		if s[key] != "" {
			return key
		}
	}
	return keys[0]
}

func (s settings) list(key string) (items []string) {
	for item := range strings.SplitSeq(s[key], ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// readNamed says what named the file, in place of its path.
func readNamed(by, path string) ([]byte, error) {
	content, err := input.ReadFile(path, mostMB)
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return nil, fmt.Errorf("cannot read the file of %s: %w", by, failure.Err)
	}
	return content, err
}

// decodes runs a library's decoder of keys. Some panic on a damaged file, and some quote its bytes in their errors.
func decodes(decode func() error) (ok bool) {
	defer func() { _ = recover() }()
	return decode() == nil
}
