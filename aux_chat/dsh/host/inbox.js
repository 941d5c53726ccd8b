// Takes a message that has just arrived away from an agent.

/**
 * Call it from `agent/inbox/inserted`. The host wakes the agent right after that event, for a turn
 * that would be empty and would clear its to-dos. An agent under maintenance is woken only if
 * something is still queued.
 * @param {import('./types.js').Agent} agent
 * @param {import('./types.js').HostMessage} message
 * @returns {boolean} false if another listener has taken it
 */
export function takeFromInbox(agent, message) {
  if (!agent.inbox.remove(message.id)) return false
  try {
    agent.runMaintenance(async () => {})
  } catch {
    // It is busy, and so no new turn starts.
  }
  return true
}
