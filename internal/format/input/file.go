package input

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MB is the unit of the limits on a file's size.
const MB = 1 << 20

// ErrTooLarge ends the message about a file that is beyond its limit.
var ErrTooLarge = errors.New("the limit for such a file")

// ReadFile refuses a file beyond the limit without taking it all in. Its errors are [Bad].
func ReadFile(path string, mostMB int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Bad(err)
	}
	defer func() { _ = file.Close() }()
	return Read(path, file, mostMB)
}

// Read is the same for a stream. The name is for messages.
func Read(name string, from io.Reader, mostMB int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(mostMB)*MB+1))
	if len(content) > mostMB*MB {
		return nil, Badf("%s is larger than %d MB, %w", name, mostMB, ErrTooLarge)
	}
	return content, Bad(err)
}

// Text gives UTF-8. The content is that, or has a byte order mark.
func Text(name string, content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, Badf("%s is not text: save it in UTF-8", name)
	}
	return text, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// WithLineFeeds ends each line in one, whichever system saved the text.
func WithLineFeeds(text string) string { return lineEnds.Replace(text) }
