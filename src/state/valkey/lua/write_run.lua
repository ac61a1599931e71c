-- Appends the entry to a log of the length `append_at`. If that is 0, the entry is the whole run.
-- ARGV: those of runs.lua, id, sealed info, size (empty while under way), token, lease_seconds, append_at,
-- those of entry.lua.
local id, info, size, token, lease_seconds, append_at = unpack(ARGV)
local log, lease = keys_of(id)
local state, length = state_of(id), redis.call('STRLEN', log)

if state and state ~= token and length > 0 then
  return { 'owned_by_another', 0, 0 }
end
if append_at ~= '0' and (state ~= token or length ~= tonumber(append_at)) then
  return { 'log_missing', 0, 0 }
end

length = append_at ~= '0' and append_entry(log) or replace_with_entry(log)
if state and state ~= token then
  -- An earlier run with this id has expired.
  unlist(id)
end
if size ~= '' then
  redis.call('DEL', lease)
  return { 'stored', length, list_as_ended(id, info, size) }
end
list(id, info, token)
if state ~= token then
  redis.call('SET', lease, 'running', 'EX', lease_seconds)
end
return { 'stored', length, 0 }
