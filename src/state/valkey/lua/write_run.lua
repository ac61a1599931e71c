-- Appends the entry to a log of the length `append_at`. If that is 0, the entry is the whole run.
local id, info, size, token, lease_seconds, append_at, ignores_memory_limit = unpack(ARGV)
local log, lease = keys_of(id)
local state, length = state_of(id), redis.call('STRLEN', log)

if state and state ~= token and length > 0 then
  return { 'taken', 0, 0 }
end
if append_at ~= '0' and (state ~= token or length ~= tonumber(append_at)) then
  return { 'behind', 0, 0 }
end
-- A server that is full refuses only the first write of a script, and never one that deletes.
if ignores_memory_limit == '1' then
  redis.call('DEL', lease)
end

length = append_at ~= '0' and append_entry(log) or replace_with_entry(log)
if state and state ~= token then
  -- An earlier run with this id has expired.
  unlist(id)
end
if size ~= '' then
  redis.call('DEL', lease)
  return { 'current', length, list_as_ended(id, info, size) }
end
list(id, info, token)
if state ~= token then
  redis.call('SET', lease, 'running', 'EX', lease_seconds)
end
return { 'current', length, 0 }
