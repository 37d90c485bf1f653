package protocol

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// What a plugin says goes into logs, the history and Nimbus's memory, so it is kept short.
const mostReasons, mostCharacters = 10, 400

// EncodePlacement turns a strategy's answer into a reply. An error is left only if the strategy failed.
func EncodePlacement(p *scheduler.Problem, placement scheduler.Placement, err error) (*wire.Placement, error) {
	if errors.Is(err, scheduler.ErrNoRoom) {
		return &wire.Placement{Declined: Sentence(err.Error())}, nil
	} else if err != nil {
		return nil, err
	}
	return &wire.Placement{
		Workers: encodeNewWorkers(placement.Workers), InTurn: placement.InTurn, Reasons: sentences(placement.Reasons),
		Evaluations: int64(p.Budget.Used()), CutShort: p.Budget.CutShort(),
	}, nil
}

// DecodePlacement charges the search to the problem's budget. Its only error is that the plugin declined, which is a [scheduler.ErrNoRoom].
func DecodePlacement(p *scheduler.Problem, m *wire.Placement) (scheduler.Placement, error) {
	if m.Declined != "" {
		return scheduler.Placement{}, declined(strings.TrimSuffix(Sentence(m.Declined), "."))
	}
	p.Budget.Settle(int(m.Evaluations), m.CutShort)
	return scheduler.Placement{
		Workers: decodeNewWorkers(m.Workers, len(p.Missing)), InTurn: m.InTurn, Reasons: sentences(m.Reasons),
	}, nil
}

type declined string

func (d declined) Error() string { return string(d) }

func (declined) Unwrap() error { return scheduler.ErrNoRoom }

// MostPlacementBytes is more than any valid answer to the problem takes.
func MostPlacementBytes(p *scheduler.Problem) int {
	const forText, perWorker, perCount = 256 << 10, 16, 5
	return forText + p.MissingCount()*(perWorker+perCount*len(p.Missing))
}

func sentences(reasons []string) []string {
	return each(reasons[:min(len(reasons), mostReasons)], Sentence)
}

// Sentence makes one short, printable line of a plugin's text.
func Sentence(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.*s", mostCharacters, text)))
}
