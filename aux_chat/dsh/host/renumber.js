// Moves a log event to a later position, along with every position that it refers to.

/** @type {Record<string, (data: any, move: (seq: number) => number) => unknown>} by field name */
const REFERENCES = {
  headerSeq: (seq, move) => move(seq),
  messageSeqs: (seqs, move) => seqs.map(move),
  shadowedRange: ({ start, end }, move) => ({ start: move(start), end: move(end) }),
  shadowedSeqs: (seqs, move) => seqs.map(move),
  sourceEventSeq: (seq, move) => move(seq),
}

/** @param {any} event @param {number} shift of positions @param {number} turns of turn numbers */
export function renumbered(event, shift, turns) {
  const move = (/** @type {number} */ seq) => seq + shift
  const { type, seq, surfaceOp, sourceEventSeqs } = event
  if (type.startsWith('plugin:')) return { ...event, seq: move(seq) }

  const data = { ...event.data }
  for (const [name, moved] of Object.entries(REFERENCES)) {
    if (name in data) data[name] = moved(data[name], move)
  }
  if (typeof data.turn === 'number') data.turn += turns
  if (type === 'image/offload') {
    data.targets = data.targets.map((/** @type {any} */ each) => ({ ...each, seq: move(each.seq) }))
  }
  const result = { ...event, seq: move(seq), data }
  if (sourceEventSeqs) result.sourceEventSeqs = sourceEventSeqs.map(move)
  if (surfaceOp?.op === 'replace') {
    result.surfaceOp = {
      ...surfaceOp,
      startSeq: move(surfaceOp.startSeq),
      endSeq: move(surfaceOp.endSeq),
    }
  }
  return result
}
