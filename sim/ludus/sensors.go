package ludus

import (
	"fmt"
	"slices"

	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/sim/ludus/spdl"
)

const channelsEach = 3

// channel is a sensor whose 4 to 20 mA span a state's range.
type channel struct {
	plant *plant
	state int
	// fault is the current at which it is stuck.
	fault    *float64
	isolated bool
}

func channelName(number int) string { return fmt.Sprintf("CH_%02d", number+1) }

func (c *Contract) channelNames() (names []string) {
	for i := range c.channels {
		names = append(names, channelName(i))
	}
	return names
}

// The currents between which NAMUR NE 43 takes a signal as a measurement.
const leastCurrent, greatestCurrent = 3.8, 20.5

func namurFlag(milliamps float64) string {
	switch {
	case milliamps <= 3.6:
		return "WIRE_BREAK"
	case milliamps < leastCurrent:
		return "UNDER_RANGE"
	case milliamps >= 21:
		return "SHORT_CIRCUIT"
	case milliamps > greatestCurrent:
		return "OVER_RANGE"
	}
	return "NORMAL"
}

func (c *Contract) addFault(t spdl.Telemetry) {
	ch := &c.channels[t.Channel.Among("channel", c.channelNames())]
	if flag := namurFlag(t.Sample.Value); flag != t.Flag.Text {
		source.Fail(t.Flag.Pos, "by NAMUR NE 43, a sample of %v mA is %s", t.Sample.Value, flag)
	} else if flag != "NORMAL" {
		ch.fault = &t.Sample.Value
	}
}

// voters counts the channels of a channel's state that work and are not isolated.
func (c *Contract) voters(of channel) int {
	return len(slices.DeleteFunc(slices.Clone(c.channels), func(ch channel) bool {
		return ch.plant != of.plant || ch.state != of.state || ch.fault != nil || ch.isolated
	}))
}

// blind names a state whose only voter is the adversary's. No proof holds then.
func (c *Contract) blind(p *plant) string {
	if c.captured < 0 {
		return ""
	}
	if ch := c.channels[c.captured]; ch.plant == p && !ch.isolated && c.voters(ch) == 1 {
		return p.states[ch.state].name
	}
	return ""
}
