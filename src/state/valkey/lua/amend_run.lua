-- Replaces a run that has no lease, unless it has changed since it was read.
-- ARGV: those of runs.lua, id, sealed info, size, the length and the marker that were read, those of entry.lua.
local id, info, size, length, marker = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
local log, lease = keys_of(id)
if redis.call('EXISTS', lease) == 1 or redis.call('STRLEN', log) ~= length or not begins_as_read(log, length, marker) then
  return 0
end

local time_left, old_bytes = redis.call('PTTL', log), size_in(state_of(id))
replace_with_entry(log)
if old_bytes then
  -- A run that is trimmed keeps its age.
  redis.call('PEXPIRE', log, time_left)
  redis.call('HSET', index, 'state:' .. id, size)
  redis.call('HINCRBY', index, 'bytes', size_in(size) - old_bytes)
else
  list_as_ended(id, info, size)
end
return 1
