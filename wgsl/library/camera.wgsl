// Where the frame is seen from. Only view passes and layers may read it, so it cannot affect a run.

struct Camera { eye: vec3f, aim: vec3f }

@group(0) @binding(99) var<storage, read> camera: Camera;
