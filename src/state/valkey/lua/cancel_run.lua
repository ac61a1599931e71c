-- Marks a run's lease as cancelled. Returns whether the run is under way, and whether the mark is new.
-- ARGV: those of runs.lua, id, the milliseconds for which the holder of a lapsed lease may still renew it.
local id, time_to_renew = ARGV[1], tonumber(ARGV[2])
local log, lease = keys_of(id)
if redis.call('GET', lease) == 'cancelled' then
  return { 1, 0 }
end
local state, time_left = state_of(id), redis.call('PTTL', lease)
if time_left <= 0 and state and not size_in(state) and redis.call('EXISTS', log) == 1 then
  time_left = time_to_renew
end
if time_left <= 0 then
  return { 0, 0 }
end
exceed_memory_limit(lease)
redis.call('SET', lease, 'cancelled', 'PX', time_left)
return { 1, 1 }
