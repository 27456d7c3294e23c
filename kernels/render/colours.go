package render

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/twinsim/twinsim/internal/suggest"
)

// colourMap is colours at even distances.
type colourMap struct {
	stops []color.RGBA
	// centred maps have zero in the middle, unless their range is given.
	centred bool
}

// The first four are samples of the maps of van der Walt, Smith and Firing (CC0).
var colourMaps = map[string]string{
	"viridis": "440154 482878 3e4989 31688e 26828e 1f9e89 35b779 6ece58 b5de2b fde725",
	"magma":   "000004 180f3d 440f76 721f81 9e2f7f cd4071 f1605d fd9668 feca8d fcfdbf",
	"inferno": "000004 1b0c41 4a0c6b 781c6d a52c60 cf4446 ed6925 fb9b06 f7d13d fcffa4",
	"plasma":  "0d0887 46039f 7201a8 9c179e bd3786 d8576b ed7953 fb9f3a fdca26 f0f921",
	"ice":     "060a18 13254a 174279 11629d 1884b4 3fa6c6 73c7d6 b1e4e6 f2fffd",
	"grey":    "000000 ffffff",
	"balance": "1b3a8c 2f6fc0 72a5da b6d1ea f6f4f1 f2c3a7 e18a66 c24c39 7f1426",
	"ember":   "c9f5ff 5cc0e8 2383c4 1a4678 12131a 70301c c25a1a f39d3a ffeeb0",
	"wheel":   "ff8f9b f8a15c cfb944 8ecb6b 3fd3b0 2fccee 7fb9ff c5a1fb f291d2 ff8f9b",
}

func parseColour(text string) (color.RGBA, error) {
	bytes, err := hex.DecodeString(strings.TrimPrefix(text, "#"))
	if err != nil || len(bytes) != 3 {
		return color.RGBA{}, fmt.Errorf("%q is not a colour such as #ff8000", text)
	}
	return color.RGBA{bytes[0], bytes[1], bytes[2], 255}, nil
}

// findColourMap takes nothing, a name, or a list of colours.
func findColourMap(given any) (m colourMap, err error) {
	var stops []string
	if list, isList := given.([]any); isList {
		for _, item := range list {
			stops = append(stops, fmt.Sprint(item))
		}
	} else {
		name := fmt.Sprint(cmp.Or(given, any("viridis")))
		if stops, m.centred = strings.Fields(colourMaps[name]), name == "balance" || name == "ember"; len(stops) == 0 {
			return m, suggest.Unknown("colour map", name, slices.Collect(maps.Keys(colourMaps)))
		}
	}
	if len(stops) < 2 {
		return m, errors.New("`colours` needs a name, or at least two colours")
	}
	m.stops = make([]color.RGBA, len(stops))
	for i := 0; i < len(stops) && err == nil; i++ {
		m.stops[i], err = parseColour(stops[i])
	}
	return m, err
}

// steps samples the map, packed as the shaders pack a colour.
func (m colourMap) steps(count int) []uint32 {
	words, last := make([]uint32, count), count-1
	for i := 0; i < count && m.stops != nil; i++ {
		at, part := i*(len(m.stops)-1)/last, i*(len(m.stops)-1)%last
		a, b := m.stops[at], m.stops[min(at+1, len(m.stops)-1)]
		blend := func(x, y uint8) uint32 { return uint32((int(x)*(last-part) + int(y)*part + last/2) / last) }
		words[i] = 2*blend(a.R, b.R) | 2*blend(a.G, b.G)<<11 | blend(a.B, b.B)<<22
	}
	return words
}
