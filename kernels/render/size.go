package render

import (
	"fmt"
	"strings"
)

// Size is a frame's width and height in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// The limits on a side of a frame.
const (
	LeastSide = 16
	MostSide  = 8192
)

// DefaultSize is that of a frame for which none is asked.
var DefaultSize = Size{1280, 720}

// Check refuses a size that cannot be drawn.
func (s Size) Check() error {
	if min(s.Width, s.Height) < LeastSide || max(s.Width, s.Height) > MostSide {
		return fmt.Errorf("a frame of %d×%d cannot be drawn: each side takes from %d to %d pixels", s.Width, s.Height, LeastSide, MostSide)
	}
	return nil
}

// ParseSize reads WxH.
func ParseSize(text string) (s Size, err error) {
	var rest string
	if n, _ := fmt.Sscanf(strings.NewReplacer("×", " ", "x", " ", "X", " ").Replace(text), "%d %d%s", &s.Width, &s.Height, &rest); n != 2 {
		return s, fmt.Errorf("%q is not a width and a height, such as 1920x1080", text)
	}
	return s, s.Check()
}

// levels gives each level's first tile and its tiles across, and the tiles of all levels.
func (s Size) levels() (levels [][2]int, cells int) {
	for level := range constant("LEVELS") {
		side := constant("TILE") << level
		across, down := (s.Width-1)/side+1, (s.Height-1)/side+1
		levels, cells = append(levels, [2]int{cells, across}), cells+across*down
	}
	return levels, cells
}

// unit is how many pixels stand for one of a frame of the default size.
func (s Size) unit() float64 {
	return float64(max(min(s.Height, s.Width*3/2), 540)) / float64(DefaultSize.Height)
}
