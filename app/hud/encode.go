package hud

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"runtime"
	"sync"
)

// Encode cuts a frame into bands, one to a core, and gives each as its length in four bytes, little-endian, and then
// a JPEG. A still frame is sent again without loss, as PNG.
func Encode(frame *image.RGBA, still bool) ([]byte, error) {
	const block, mostBands = 16, 8
	blocks := (frame.Rect.Dy() + block - 1) / block
	count := min(runtime.GOMAXPROCS(0), mostBands, blocks)
	bands, errs := make([][]byte, count), make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() {
			band, out := frame.SubImage(image.Rect(0, blocks*i/count*block, frame.Rect.Dx(), blocks*(i+1)/count*block)), bytes.NewBuffer(make([]byte, 4))
			if still {
				errs[i] = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, band)
			} else {
				errs[i] = jpeg.Encode(out, band, &jpeg.Options{Quality: 85})
			}
			bands[i] = out.Bytes()
			binary.LittleEndian.PutUint32(bands[i], uint32(out.Len()-4))
		})
	}
	group.Wait()
	return bytes.Join(bands, nil), errors.Join(errs...)
}
