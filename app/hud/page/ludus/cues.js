// Each cue is a tone that dies away, under a snap of noise.

/** @typedef {{hertz: number, snap: number, delay: number}} Cue */

const sampleRate = 48000;

/** @type {AudioContext | undefined} */
let audio;

/** @param {Cue} cue */
export function sound(cue) {
  if (!navigator.userActivation.hasBeenActive) return; // before which a browser stays silent
  audio ??= new AudioContext();
  const buffer = new AudioBuffer({ length: 0.5 * sampleRate, sampleRate }), samples = buffer.getChannelData(0);
  const ring = Math.min(0.1, 25 / cue.hertz);
  for (let i = 0; i < samples.length; i++) {
    const seconds = i / sampleRate;
    samples[i] = 0.25 * (Math.sin(2 * Math.PI * cue.hertz * seconds) * Math.exp(-seconds / ring) + cue.snap * (2 * Math.random() - 1) * Math.exp(-seconds / 0.004));
  }
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.start(audio.currentTime + cue.delay / sampleRate);
}
