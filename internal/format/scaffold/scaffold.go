// Package scaffold writes a new plugin: a Go module that has its own copy of the SDK.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed template
var template embed.FS

// SDKDir is the folder of the new module that holds the SDK.
const SDKDir = "stormvane-sdk"

// ErrOccupied means that the folder has something in it which the module would overwrite.
var ErrOccupied = errors.New("name a new or empty folder")

// Write returns the names of the author's own files. It changes no file that is there.
func Write(dir, name string, sdk fs.FS) (own []string, err error) {
	files, err := filesOf(name, sdk)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %w", err, ErrOccupied)
	}
	for _, entry := range entries {
		if _, clashes := files[entry.Name()]; clashes || entry.Name() == SDKDir || path.Ext(entry.Name()) == ".go" {
			return nil, fmt.Errorf("%s already has %s: %w", dir, entry.Name(), ErrOccupied)
		}
	}
	for file, content := range files {
		target := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(target, []byte(content), 0o644); err != nil {
			return nil, err
		}
		if path.Dir(file) == "." {
			own = append(own, file)
		}
	}
	return own, nil
}

func filesOf(name string, sdk fs.FS) (map[string]string, error) {
	files := map[string]string{}
	err := errors.Join(
		eachFile(template, func(file, content string) {
			files[strings.TrimSuffix(path.Base(file), ".txt")] = strings.ReplaceAll(content, "NAME", name)
		}),
		eachFile(sdk, func(file, content string) {
			if !strings.HasSuffix(file, "_test.go") && !strings.Contains(file, "/testdata/") {
				files[path.Join(SDKDir, file)] = content
			}
		}))
	ours := files[SDKDir+"/go.mod"]
	module, language := modulePattern.FindString(ours), languagePattern.FindString(ours)
	indirect := "\t" + strings.Join(sdkNeeds.FindAllString(ours, -1), " // indirect\n\t") + " // indirect\n"
	files[SDKDir+"/go.mod"] = fmt.Sprintf("module %s\n\n%s\n\nrequire (\n%s)\n", module, language, indirect)
	files["go.mod"] = fmt.Sprintf("module example.com/%s\n\n%s\n\nrequire %s v0.0.0\n\nrequire (\n%s)\n\nreplace %[3]s => ./%[5]s\n",
		name, language, module, indirect, SDKDir)
	files["go.sum"], files[".gitignore"] = files[SDKDir+"/go.sum"], "/"+name+"\n"
	return files, err
}

var (
	modulePattern   = regexp.MustCompile(`github\.com/stormvane/\S+`)
	languagePattern = regexp.MustCompile(`(?m)^go \S+`)
	// sdkNeeds picks out the requirements of go-plugin and gRPC, so that a plugin fetches no more than those.
	sdkNeeds = regexp.MustCompile(`(google\.golang\.org/|golang\.org/x/|github\.com/(hashicorp|fatih|golang|mattn|oklog)/)\S+ v\S+`)
)

func eachFile(tree fs.FS, take func(file, content string)) error {
	return fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, file)
		take(file, string(content))
		return err
	})
}
