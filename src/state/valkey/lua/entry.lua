-- Takes the entry to write off the ends of the lists. All but its last piece has been uploaded.
-- KEYS: ..., upload. ARGV: ..., "obey" or "exceed" (the server's memory limit), uploaded bytes, last piece.
local upload, last_piece = table.remove(KEYS), table.remove(ARGV)
local uploaded = tonumber(table.remove(ARGV))
if table.remove(ARGV) == 'exceed' then
  exceed_memory_limit(upload)
end
if uploaded > 0 and redis.call('STRLEN', upload) ~= uploaded then
  return redis.error_reply('ERR a large value was lost during its upload')
end

---@param log string
---@return integer length
local function append_entry(log)
  local entry = uploaded > 0 and redis.call('GET', upload) .. last_piece or last_piece
  return redis.call('APPEND', log, entry)
end

---@param log string
---@return integer length
local function replace_with_entry(log)
  if uploaded == 0 then
    redis.call('SET', log, last_piece)
  else
    redis.call('APPEND', upload, last_piece)
    redis.call('RENAME', upload, log)
  end
  return uploaded + #last_piece
end

---Returns whether the log still begins with what a reader saw, which ended in `marker`.
---@param log string
---@param length integer
---@param marker string
---@return boolean
local function begins_as_read(log, length, marker)
  return redis.call('GETRANGE', log, length - #marker, length - 1) == marker
end

