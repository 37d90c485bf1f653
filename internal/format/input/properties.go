package input

import (
	"fmt"

	"github.com/magiconair/properties"
)

// Properties reads Java's format, and leaves ${…} as it is. The name is for messages.
func Properties(name string, text []byte) (map[string]string, error) {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	// The library continues a line only after a line feed.
	read, err := loader.LoadBytes([]byte(WithLineFeeds(string(text)) + "\n"))
	if err != nil {
		// Its message may quote a value, which may be a secret.
		var line int
		_, _ = fmt.Sscanf(err.Error(), "properties: Line %d", &line)
		return nil, fmt.Errorf(`%s:%d: a line needs a key, and \u four hexadecimal digits: write \\ for a backslash`, name, line)
	}
	return read.Map(), nil
}
