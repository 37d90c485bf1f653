// Package browser drives the dashboard in a headless Chromium.
package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

// ErrMissing means that there is no browser to drive.
var ErrMissing = errors.New("no Chromium was found: install one, or name it in CHROMIUM")

// The widths of two screens, in pixels.
const (
	Desktop = 1280
	Phone   = 390
)

const height = 800

// Browser has one tab.
type Browser struct {
	ctx context.Context
	// Close ends the browser.
	Close func()

	mutex      sync.Mutex
	complaints []string
}

// Start opens an empty tab.
func Start(ctx context.Context) (*Browser, error) {
	names := []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		return nil, ErrMissing
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(names[found]), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, endProcess := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	b := &Browser{ctx: ctx, Close: func() { endTab(); endProcess() }}
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(Desktop, height)); err != nil {
		b.Close()
		return nil, fmt.Errorf("cannot start %s: %w", names[found], err)
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil && message.Type != chromedp.ConsoleDebug {
				b.mutex.Lock()
				b.complaints = append(b.complaints, message.Text)
				b.mutex.Unlock()
			}
		}
	}()
	return b, nil
}

// Complaints is what went to the console: exceptions, failed requests, and what the page's policy refused.
func (b *Browser) Complaints() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.complaints)
}

func run[Result string | []byte | chromedp.Void](b *Browser, action chromedp.Action[Result]) (Result, error) {
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	return chromedp.Run(ctx, action)
}

// Open loads the address as a new page.
func (b *Browser) Open(address string) error {
	_, err := run(b, chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.Navigate(address)))
	return err
}

// Evaluate gives the value of an expression, or of its promise, as text.
func (b *Browser) Evaluate(expression string) (string, error) {
	return run(b, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
}

// Press sends keys to whatever has the focus.
func (b *Browser) Press(keys string) error {
	_, err := run(b, chromedp.KeyEvent(keys))
	return err
}

// Resize gives the page time to draw itself for that width.
func (b *Browser) Resize(width int64) error {
	_, err := run(b, chromedp.EmulateViewport(width, height))
	if err == nil {
		_, err = b.Evaluate(`(document.dispatchEvent(new Event("visibilitychange")), new Promise((done) => setTimeout(done, 400)))`)
	}
	return err
}

// Photograph saves the whole page at both widths and in both themes, if SCREENSHOTS names a folder.
func (b *Browser) Photograph(name string) error {
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return nil
	}
	err := os.MkdirAll(dir, 0o755)
	for _, width := range []int64{Phone, Desktop} {
		err = errors.Join(err, b.Resize(width))
		for _, theme := range []string{"dark", "light"} {
			err = errors.Join(err, b.save(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, width, theme)), theme))
		}
	}
	return err
}

func (b *Browser) save(path, theme string) error {
	const lossless = 100
	_, err := b.Evaluate(fmt.Sprintf("document.documentElement.style.colorScheme = %q", theme))
	if err != nil {
		return err
	}
	picture, err := run(b, chromedp.FullScreenshot(lossless))
	return errors.Join(err, os.WriteFile(path, picture, 0o644))
}
