package vector
import "github.com/twinsim/twinsim/cpuref/interp"
type Device struct{interp.Device; Threads int}
