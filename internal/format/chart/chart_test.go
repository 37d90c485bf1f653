package chart

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
)

func TestTicksAreRoundAndZeroHasNoSign(t *testing.T) {
	var labels []string
	for _, tick := range RoundTicks(130)(-5, 0) {
		labels = append(labels, tick.Label)
	}
	assert.Equal(t, []string{"0", "20", "40", "60", "80", "100", "120"}, labels)
}

func TestPictureIsOfTheFormatAskedFor(t *testing.T) {
	for format, mark := range map[Format]string{SVG: "<svg", PNG: "\x89PNG"} {
		var picture strings.Builder
		require.NoError(t, Write(&picture, format, 200, 200, onePanel()))
		assert.Contains(t, picture.String(), mark)
	}
	assert.Error(t, Write(io.Discard, ".gif", 200, 200, onePanel()))
}

func TestNamesStayTextInAnSVG(t *testing.T) {
	const name = "<a href='x'>&amp;]]>\x00\x1b[1m\n\u202e\uffff\xff é"
	panel := Panel(name)
	panel.Title.Text, panel.X.Label.Text = name, name
	var picture strings.Builder
	require.NoError(t, Write(&picture, SVG, 400, 400, [][]*plot.Plot{{panel}}))
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(picture.String()), &svg))
	assert.Contains(t, svg.Texts, "<a href='x'>&amp;]]>??[1m???\ufffd é")
}

func onePanel() [][]*plot.Plot { return [][]*plot.Plot{{Panel("y")}} }
